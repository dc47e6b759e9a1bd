package org.securekeeper.jni;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * What crosses the enclave boundary. enclaves/common/boundary/frame.h defines the types and their bodies.
 * The body is a view of the buffer that the frame was read from.
 */
public record Frame(int type, int handle, ByteBuf body) {
  public static final int CHALLENGE = 1;
  public static final int INSTALL = 2;
  public static final int LOAD = 3;
  public static final int NUMBER = 4;
  public static final int OPEN = 5;
  public static final int CLOSE = 6;
  public static final int TLS = 7;
  public static final int ZOOKEEPER = 8;
  public static final int DONE = 9;
  public static final int FAILED = 10;
  public static final int NOTICE = 11;
  public static final int ESTABLISHED = 12;

  public static final int HEADER_SIZE = 12;

  /** The handle of frames that belong to no connection. */
  public static final int CONTROL = -1;

  /** Starts a frame in {@code frames}; the caller appends {@code size} bytes of body. */
  public static ByteBuf begin(ByteBuf frames, int type, int handle, int size) {
    return frames.writeInt(type).writeInt(handle).writeInt(size);
  }

  public static List<Frame> readAll(ByteBuf frames) {
    List<Frame> all = new ArrayList<>(2);
    while (frames.isReadable()) {
      all.add(new Frame(frames.readInt(), frames.readInt(), frames.readSlice(frames.readInt())));
    }
    return all;
  }
}
