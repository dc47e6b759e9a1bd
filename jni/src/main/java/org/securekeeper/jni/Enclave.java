package org.securekeeper.jni;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.securekeeper.protocol.FrameType;

/** One running enclave. Callers take turns. After any failure of the platform it is closed. */
public final class Enclave implements AutoCloseable {
  private static final ByteBufAllocator ALLOCATOR = ByteBufAllocator.DEFAULT;

  /** A crossing copies its whole output buffer, so large outputs come in pieces of this size. */
  private static final int PIECE = 256 << 10;

  private final long id;
  private final LongAdder crossings;
  private volatile boolean closed;

  Enclave(long id, LongAdder crossings) {
    this.id = id;
    this.crossings = crossings;
  }

  /**
   * Gives the enclave the frames in a direct buffer, and returns the frames that result, for the
   * caller to release. It takes one crossing if they fit in {@code expected} bytes.
   */
  public synchronized ByteBuf exchange(ByteBuf frames, int expected) throws EnclaveException {
    if (closed) {
      throw new EnclaveException("the enclave was lost");
    }
    ByteBuf output = ALLOCATOR.directBuffer(wholeWords(Math.min(expected, PIECE)));
    try {
      int left =
          cross(
              address(frames, frames.readerIndex()),
              frames.readableBytes(),
              output,
              output.capacity());
      output.ensureWritable(wholeWords(left));
      while (left > 0) {
        left = cross(0, 0, output, wholeWords(Math.min(left, PIECE)));
      }
      return output;
    } catch (EnclaveException | RuntimeException | OutOfMemoryError e) {
      output.release();
      close(); // it may hold frames of one connection that the next caller would get
      throw e;
    }
  }

  /**
   * The SDK copies output a byte at a time, clearing the CPU's buffers after each, unless its
   * address and size are multiples of 8. A piece starts where a full one ended, so both hold.
   */
  private static int wholeWords(int size) {
    return (size + Long.BYTES - 1) & -Long.BYTES;
  }

  /** Returns how many bytes the enclave still has. */
  private int cross(long input, int size, ByteBuf output, int capacity) throws EnclaveException {
    crossings.increment();
    long ready = Bridge.exchange(id, input, size, address(output, output.writerIndex()), capacity);
    int received = (int) Math.min(ready, capacity);
    output.writerIndex(output.writerIndex() + received);
    return Math.toIntExact(ready - received);
  }

  private static long address(ByteBuf buffer, int index) {
    if (buffer.hasMemoryAddress()) {
      return buffer.memoryAddress() + index;
    }
    if (!buffer.isDirect() || buffer.nioBufferCount() != 1) {
      throw new IllegalArgumentException("an enclave takes one direct buffer");
    }
    ByteBuffer rest = buffer.nioBuffer(index, buffer.capacity() - index);
    return Bridge.address(rest) + rest.position();
  }

  /** Sends one control frame and returns the body of its answer. */
  public byte[] call(int type, byte[] body) throws EnclaveException, Refusal {
    return call(type, body, frame -> {});
  }

  /** The same, where the call may also yield frames for connections. */
  public byte[] call(int type, byte[] body, Consumer<Frame> others)
      throws EnclaveException, Refusal {
    ByteBuf input = ALLOCATOR.directBuffer(Frame.HEADER_SIZE + body.length);
    ByteBuf output;
    try {
      Frame.begin(input, type, Frame.CONTROL, body.length).writeBytes(body);
      output = exchange(input, body.length + 256);
    } finally {
      input.release();
    }
    try {
      for (Frame frame : Frame.readAll(output)) {
        if (frame.handle() != Frame.CONTROL) {
          others.accept(frame);
        } else if (frame.type() == FrameType.DONE) {
          return ByteBufUtil.getBytes(frame.body());
        } else {
          throw Refusal.of(frame);
        }
      }
      throw new EnclaveException("the enclave did not answer");
    } finally {
      output.release();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Bridge.destroy(id);
    }
  }
}
