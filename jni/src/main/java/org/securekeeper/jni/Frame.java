package org.securekeeper.jni;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.Format;

/**
 * One message into or out of an enclave. enclaves/common/boundary/frame.h says what the body of
 * each {@link FrameType} holds. The body is a view of the buffer that the frame was read from.
 */
public record Frame(int type, int handle, ByteBuf body) {
  public static final int HEADER_SIZE = Format.FRAME_HEADER_SIZE;

  /** The handle of frames that belong to no connection. */
  public static final int CONTROL = -1;

  // Release 1 had the types here. FrameType has them all.
  @Deprecated public static final int CHALLENGE = FrameType.CHALLENGE;
  @Deprecated public static final int INSTALL = FrameType.INSTALL;
  @Deprecated public static final int LOAD = FrameType.LOAD;
  @Deprecated public static final int NUMBER = FrameType.NUMBER;
  @Deprecated public static final int OPEN = FrameType.OPEN;
  @Deprecated public static final int CLOSE = FrameType.CLOSE;
  @Deprecated public static final int TLS = FrameType.TLS;
  @Deprecated public static final int ZOOKEEPER = FrameType.ZOOKEEPER;
  @Deprecated public static final int DONE = FrameType.DONE;
  @Deprecated public static final int FAILED = FrameType.FAILED;
  @Deprecated public static final int NOTICE = FrameType.NOTICE;
  @Deprecated public static final int ESTABLISHED = FrameType.ESTABLISHED;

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
