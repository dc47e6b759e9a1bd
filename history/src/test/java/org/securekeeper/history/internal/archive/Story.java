package org.securekeeper.history.internal.archive;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Archivist;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.Sha256;

/** A made-up history, as a ledger would give it to an archive. Entry N has the zxid 10 N. */
final class Story {
  final List<Archived> entries = new ArrayList<>();
  final List<Point> points = new ArrayList<>(List.of(new Point(0, new byte[32], Frontier.EMPTY)));

  /** Another that has the first {@code size} entries of this one. */
  Story upTo(int size) {
    Story fork = new Story();
    fork.entries.addAll(entries.subList(0, size));
    fork.points.addAll(points.subList(1, size + 1));
    return fork;
  }

  /** {@code time} tells the entries of forks apart. */
  Story with(int count, long time) {
    for (int i = 0; i < count; i++) {
      byte[] entry =
          ByteBuffer.allocate(44)
              .order(LITTLE_ENDIAN)
              .putLong(10L * points.size())
              .putLong(time)
              .array();
      add(entry, List.of());
    }
    return this;
  }

  void add(byte[] entry, List<OldValue> values) {
    Point next = points.get(entries.size()).next(Sha256.of(entry), 0);
    points.add(next);
    entries.add(new Archived(next.size(), next.head(), entry, values));
  }

  /** Gives it the entries after the point {@code from} up to {@code to}. */
  Archive tell(Archive archive, int from, int to) throws IOException {
    for (int i = from; i < to; i++) {
      Point before = points.get(i);
      archive.add(
          entries.get(i),
          new Archivist.Before() {
            @Override
            public byte[] head() {
              return before.head();
            }

            @Override
            public Point point() {
              return before;
            }
          });
    }
    return archive;
  }

  Stamp stamp(int size) {
    String root = Base64.getEncoder().encodeToString(points.get(size).frontier().root());
    return new Stamp(size, "log\n" + size + "\n" + root + "\n\nsigned\n");
  }

  /** By the definition in RFC 6962, of the leaves from {@code from} up to before {@code to}. */
  byte[] root(int from, int to) {
    int half = from + Integer.highestOneBit(to - from - 1);
    return to - from == 1
        ? entries.get(from).head()
        : Frontier.parent(root(from, half), root(half, to));
  }

  /** The same for the path of one of them. */
  List<byte[]> path(int leaf, int from, int to) {
    if (to - from == 1) {
      return new ArrayList<>();
    }
    int half = from + Integer.highestOneBit(to - from - 1);
    List<byte[]> path = leaf < half ? path(leaf, from, half) : path(leaf, half, to);
    path.add(leaf < half ? root(half, to) : root(from, half));
    return path;
  }
}
