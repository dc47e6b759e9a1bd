package org.securekeeper.owner.internal.witness;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.protocol.internal.Format;

/**
 * The last points of a witness's history, so that it can anchor a replica that is a little behind.
 */
final class RecentHistory {
  private static final int POINTS = 1 << 16;

  /** Only every so many points keep their frontier, so that the collector has little to move. */
  private static final int STEP = 16;

  private static final int PLACES = POINTS + STEP;

  private final byte[] heads = new byte[PLACES * Format.HASH_SIZE];
  private final Frontier[] frontiers = new Frontier[PLACES / STEP];

  /** When each point came, in seconds since 1970. */
  private final long[] times = new long[PLACES];

  private Point first;
  private Point last;

  RecentHistory(Tip tip) {
    first = Point.of(tip);
    last = first;
    keep(first);
  }

  /** Forgets all before it, which may be of another fork. */
  void startAt(Tip tip) {
    startAt(Point.of(tip));
  }

  private void startAt(Point point) {
    first = point;
    keep(point);
  }

  Point last() {
    return last;
  }

  /** Goes on along a way that {@link #follow} has given. */
  void add(Deque<Point> way) {
    if (way.getFirst().size() != last.size()) {
      startAt(way.getFirst());
    }
    long now = Instant.now().getEpochSecond();
    for (Point point : way) {
      if (point.size() > last.size()) {
        times[Math.floorMod(point.size(), PLACES)] = now;
      }
      keep(point);
    }
  }

  private void keep(Point point) {
    int place = Math.floorMod(point.size(), PLACES);
    System.arraycopy(point.head(), 0, heads, place * Format.HASH_SIZE, Format.HASH_SIZE);
    if (place % STEP == 0) {
      frontiers[place / STEP] = point.frontier();
    }
    last = point;
  }

  /** Null if it is not remembered. */
  byte @Nullable [] headAt(long size) {
    return size < first.size() || size <= last.size() - POINTS || size > last.size()
        ? null
        : head(size);
  }

  private byte[] head(long size) {
    int at = Math.floorMod(size, PLACES) * Format.HASH_SIZE;
    return Arrays.copyOfRange(heads, at, at + Format.HASH_SIZE);
  }

  /**
   * The last second in which the witness had no more than a point that is remembered. By then it
   * also had that point, so a signature with this time bounds the entries on both sides.
   */
  long lastTimeAt(long size) {
    return size == last.size()
        ? Instant.now().getEpochSecond()
        : times[Math.floorMod(size + 1, PLACES)];
  }

  /** Of a point that is remembered. */
  Frontier frontierAt(long size) {
    if (size == last.size()) {
      return last.frontier();
    }
    long kept = Math.max(first.size(), size - size % STEP);
    Frontier frontier =
        kept == first.size() ? first.frontier() : frontiers[Math.floorMod(kept, PLACES) / STEP];
    for (long leaves = kept; leaves < size; leaves++) {
      frontier = frontier.adding(head(leaves + 1), leaves);
    }
    return frontier;
  }

  /**
   * The points from {@code start} through the digests after it: all, or as many as are remembered.
   */
  static Deque<Point> follow(Point start, Backlog.Digests digests) {
    Deque<Point> way = new ArrayDeque<>(List.of(start));
    for (long size = start.size(); size < digests.to(); size++) {
      way.add(
          way.getLast().next(digests.joined(), (int) (size - digests.from()) * Format.HASH_SIZE));
      if (way.size() > POINTS) {
        way.removeFirst();
      }
    }
    return way;
  }
}
