package org.securekeeper.owner.internal.witness;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.protocol.internal.Format;

/**
 * The last points of a witness's history, so that it can anchor a replica that is a little behind.
 */
final class RecentHistory {
  private static final int POINTS = 1 << 16;

  /** A history at one size. */
  record Point(long size, byte[] head, Frontier frontier) {
    /** {@code digests} has the next entry's at {@code offset}. */
    Point next(byte[] digests, int offset) {
      byte[] leaf = Checkpoint.nextHead(head, digests, offset);
      return new Point(size + 1, leaf, frontier.adding(leaf, size));
    }
  }

  private final @Nullable Point[] points = new Point[POINTS];

  RecentHistory(Tip tip) {
    startAt(tip);
  }

  /** Forgets all before it, which may be of another fork. */
  void startAt(Tip tip) {
    Arrays.fill(points, null);
    add(new Point(tip.size(), tip.checkpoint().head(), tip.frontier()));
  }

  void add(Point point) {
    points[Math.floorMod(point.size, POINTS)] = point;
  }

  /** Null if it is not remembered. */
  @Nullable Point at(long size) {
    Point found = points[Math.floorMod(size, POINTS)];
    return found != null && found.size == size ? found : null;
  }

  /**
   * The points from {@code start} through the digests after it: all, or as many as are remembered.
   */
  static Deque<Point> follow(Point start, Backlog.Digests digests) {
    Deque<Point> way = new ArrayDeque<>(List.of(start));
    for (long size = start.size; size < digests.to(); size++) {
      way.add(
          way.getLast().next(digests.joined(), (int) (size - digests.from()) * Format.HASH_SIZE));
      if (way.size() > POINTS) {
        way.removeFirst();
      }
    }
    return way;
  }
}
