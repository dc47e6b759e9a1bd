package org.securekeeper.protocol.internal;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Builds bytes as the enclaves read them. Numbers are big-endian. A <em>sized</em> value has its
 * length in front, in four bytes, and a <em>field</em> is a tag of four bytes and a sized value.
 */
public final class WireWriter {
  private ByteBuffer written = ByteBuffer.allocate(128);

  /** The values one after the other, each sized. */
  public static byte[] join(List<byte[]> values) {
    WireWriter joined = new WireWriter();
    values.forEach(joined::sized);
    return joined.toBytes();
  }

  public WireWriter u32(int number) {
    roomFor(Integer.BYTES).putInt(number);
    return this;
  }

  public WireWriter u64(long number) {
    roomFor(Long.BYTES).putLong(number);
    return this;
  }

  public WireWriter bytes(byte[] bytes) {
    roomFor(bytes.length).put(bytes);
    return this;
  }

  public WireWriter sized(byte[] value) {
    return u32(value.length).bytes(value);
  }

  public WireWriter field(int tag, byte[] value) {
    return u32(tag).sized(value);
  }

  /** A copy of all that has been written. */
  public byte[] toBytes() {
    return Arrays.copyOf(written.array(), written.position());
  }

  private ByteBuffer roomFor(int size) {
    if (written.remaining() < size) {
      int capacity = Math.max(2 * written.capacity(), written.position() + size);
      written = ByteBuffer.allocate(capacity).put(written.flip());
    }
    return written;
  }
}
