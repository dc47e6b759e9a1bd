package org.securekeeper.client.internal.receipt;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Inclusion proofs in the Merkle tree of RFC 6962. */
final class Inclusion {
  private Inclusion() {}

  /**
   * Whether {@code proof}, with no hash to spare, puts {@code record} at that index of the tree.
   */
  static boolean holds(byte[] record, long index, List<byte[]> proof, long size, byte[] root) {
    if (index >= size) {
      return false;
    }
    byte[] hash = Sha256.of(new byte[] {0}, record);
    Iterator<byte[]> siblings = proof.iterator();
    for (long node = index, last = size - 1; last > 0; node /= 2, last /= 2) {
      boolean isRight = node % 2 == 1;
      if (!isRight && node == last) {
        continue; // it has no sibling on this level, and moves up as it is
      }
      if (!siblings.hasNext()) {
        return false;
      }
      hash = isRight ? parent(siblings.next(), hash) : parent(hash, siblings.next());
    }
    return !siblings.hasNext() && Arrays.equals(hash, root);
  }

  private static byte[] parent(byte[] left, byte[] right) {
    return Sha256.of(new byte[] {1}, left, right);
  }
}
