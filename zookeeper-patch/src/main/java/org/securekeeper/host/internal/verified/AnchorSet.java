package org.securekeeper.host.internal.verified;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.protocol.internal.Format;

/**
 * What the witnesses have anchored of one incarnation.
 *
 * @param size the most that a majority has
 * @param bytes a size and a MAC for each witness, as an entry enclave takes them
 */
public record AnchorSet(UUID incarnation, long size, byte[] bytes) {
  private static final int ONE_SIZE = Long.BYTES + Format.BLOCK_SIZE;

  static AnchorSet none(UUID incarnation, int witnesses) {
    return new AnchorSet(incarnation, 0, new byte[witnesses * ONE_SIZE]);
  }

  public boolean reach(Voucher voucher) {
    return voucher.from() <= size && incarnation.equals(voucher.incarnation());
  }

  long sizeAt(int witness) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong(witness * ONE_SIZE);
  }

  AnchorSet with(int witness, long anchored, byte[] mac) {
    byte[] next = bytes.clone();
    ByteBuffer all = ByteBuffer.wrap(next).order(LITTLE_ENDIAN);
    all.position(witness * ONE_SIZE).putLong(anchored).put(mac);
    long[] sizes = new long[bytes.length / ONE_SIZE];
    Arrays.setAll(sizes, i -> all.getLong(i * ONE_SIZE));
    Arrays.sort(sizes);
    return new AnchorSet(incarnation, sizes[(sizes.length - 1) / 2], next);
  }
}
