package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * How far one incarnation of a ledger has come.
 *
 * @param size how many entries its history has
 * @param floor the lowest level of bundle that may still be served
 * @param zxid of the last entry
 * @param head a hash of all the entries
 */
public record Checkpoint(UUID incarnation, long size, long floor, long zxid, byte[] head) {
  public static final int SIZE = 72;

  /** Before an era's first entry. */
  public static Checkpoint first(long floor, long zxid, byte[] head) {
    return new Checkpoint(new UUID(0, 0), 0, floor, zxid, head);
  }

  public static Checkpoint read(WireReader from) throws MalformedMessageException {
    return at(from.bytes(SIZE));
  }

  /** From the start of {@code bytes}, which are as the ledger has them. */
  static Checkpoint at(byte[] bytes) {
    ByteBuffer from = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    return new Checkpoint(
        new UUID(from.getLong(), from.getLong()),
        from.getLong(),
        from.getLong(),
        from.getLong(),
        Arrays.copyOfRange(bytes, from.position(), SIZE));
  }

  public byte[] encode() {
    return ByteBuffer.allocate(SIZE)
        .order(LITTLE_ENDIAN)
        .putLong(incarnation.getMostSignificantBits())
        .putLong(incarnation.getLeastSignificantBits())
        .putLong(size)
        .putLong(floor)
        .putLong(zxid)
        .put(head)
        .array();
  }

  /** The head that follows {@code head}, if the next entry's digest is at {@code offset}. */
  public static byte[] nextHead(byte[] head, byte[] digests, int offset) {
    byte[] leaf = new byte[1 + 2 * Format.HASH_SIZE];
    System.arraycopy(head, 0, leaf, 1, Format.HASH_SIZE);
    System.arraycopy(digests, offset, leaf, 1 + Format.HASH_SIZE, Format.HASH_SIZE);
    return Sha256.of(leaf);
  }
}
