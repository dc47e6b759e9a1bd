package org.securekeeper.protocol.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * Reads what {@link WireWriter} or an enclave wrote. The bytes may be hostile: a length is checked
 * against what is left before anything is allocated for it.
 */
public final class WireReader {
  private final ByteBuffer rest;

  public WireReader(byte[] bytes) {
    rest = ByteBuffer.wrap(bytes);
  }

  /** The sized values that make up {@code joined}, of which there may be {@code most}. */
  public static List<byte[]> split(byte[] joined, int most) throws MalformedMessageException {
    List<byte[]> values = new ArrayList<>();
    for (WireReader reader = new WireReader(joined); reader.hasMore(); ) {
      if (values.size() == most) {
        throw new MalformedMessageException("a message has more than " + most + " values");
      }
      values.add(reader.sized());
    }
    return values;
  }

  public boolean hasMore() {
    return rest.hasRemaining();
  }

  public int u32() throws MalformedMessageException {
    return require(Integer.BYTES).getInt();
  }

  public long u64() throws MalformedMessageException {
    return require(Long.BYTES).getLong();
  }

  public byte[] bytes(int size) throws MalformedMessageException {
    require(size);
    byte[] bytes = new byte[size];
    rest.get(bytes);
    return bytes;
  }

  public byte[] sized() throws MalformedMessageException {
    return bytes(u32());
  }

  public byte[] rest() throws MalformedMessageException {
    return bytes(rest.remaining());
  }

  private ByteBuffer require(int size) throws MalformedMessageException {
    if (size < 0 || size > rest.remaining()) {
      throw new MalformedMessageException("a message is cut short");
    }
    return rest;
  }
}
