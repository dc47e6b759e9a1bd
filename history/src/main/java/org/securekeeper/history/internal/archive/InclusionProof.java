package org.securekeeper.history.internal.archive;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;

/** The hashes that lead from one entry's leaf to the root of a Merkle tree, as in RFC 6962. */
final class InclusionProof {
  interface Slots {
    Index.Slot of(long point) throws IOException;
  }

  private InclusionProof() {}

  /** For the entry that follows {@code before}, in the tree of {@code size} entries. */
  static List<byte[]> of(Point before, long size, Slots slots) throws IOException {
    List<byte[]> path = new ArrayList<>();
    Frontier left = before.frontier();
    for (long width = 1; width < size; width <<= 1) {
      long sibling = (before.size() & -width) + width;
      if ((before.size() & width) != 0) {
        path.add(left.top());
        left = Objects.requireNonNull(left.rest());
      } else if (sibling < size) {
        path.add(root(sibling, Math.min(sibling + width, size), slots));
      }
    }
    return path;
  }

  /** Of the subtree with the entries after {@code from} up to {@code to}. */
  private static byte[] root(long from, long to, Slots slots) throws IOException {
    long size = to - from;
    if (size == 1) {
      return slots.of(to).head();
    }
    if (size == Long.lowestOneBit(to)) {
      return slots.of(to).top();
    }
    long middle = from + Long.highestOneBit(size - 1);
    return Frontier.parent(root(from, middle, slots), root(middle, to, slots));
  }
}
