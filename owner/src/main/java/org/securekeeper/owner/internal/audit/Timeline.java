package org.securekeeper.owner.internal.audit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.internal.receipt.Cosigned;
import org.securekeeper.history.internal.archive.Stamp;

/**
 * Dates entries by an archive's stamps, in the order of their points. Signatures are slow to check,
 * so it uses no more stamps than it needs, and checks one only when it is used.
 */
final class Timeline {
  private static final int COSIGNATURE_SIZE = 76;
  private static final int TIME_AT = 4;

  private final class Bound {
    final Stamp stamp;
    final long claimed;
    private boolean opened;
    private @Nullable Cosigned signed;

    Bound(Stamp stamp) {
      this.stamp = stamp;
      this.claimed = claimedTime(stamp.note());
    }

    Optional<Cosigned> signed() {
      signed = opened ? signed : stamps.open(stamp);
      opened = true;
      return Optional.ofNullable(signed);
    }
  }

  private final Stamps stamps;
  private final Iterator<Path> files;
  private final Instant now;
  private final Deque<Bound> ahead = new ArrayDeque<>();
  private @Nullable Bound lower;
  private @Nullable Bound upper;

  Timeline(List<Path> files, Stamps stamps, Instant now) throws IOException {
    this.stamps = stamps;
    this.files = files.iterator();
    this.now = now;
    upper = peek() == null ? null : ahead.removeFirst();
  }

  /** Of the last line, which is a witness's. It only chooses among the stamps. */
  private static long claimedTime(String note) {
    try {
      byte[] value = Base64.getDecoder().decode(note.substring(note.lastIndexOf(' ') + 1).strip());
      return value.length == COSIGNATURE_SIZE ? ByteBuffer.wrap(value).getLong(TIME_AT) : 0;
    } catch (IllegalArgumentException malformed) {
      return 0;
    }
  }

  private @Nullable Bound peek() throws IOException {
    while (ahead.isEmpty() && files.hasNext()) {
      Stamp.of(files.next()).forEach(stamp -> ahead.add(new Bound(stamp)));
    }
    return ahead.peekFirst();
  }

  /** {@code claimed} is the entry's own time, in milliseconds since 1970. */
  When of(long point, long claimed) throws IOException {
    while (upper != null && upper.stamp.size() < point) {
      long limit = upper.claimed + When.PRECISION.toSeconds();
      lower = upper;
      upper = peek() == null ? null : ahead.removeFirst();
      for (Bound next = peek(); next != null && next.claimed <= limit; next = peek()) {
        upper = ahead.removeFirst();
      }
    }
    boolean before = lower != null && lower.stamp.size() < point;
    return When.of(
        Instant.ofEpochMilli(claimed),
        Optional.ofNullable(before ? lower : null)
            .flatMap(Bound::signed)
            .map(Cosigned::earliest)
            .orElse(Instant.EPOCH),
        Optional.ofNullable(upper)
            .flatMap(Bound::signed)
            .map(one -> one.latest().plusSeconds(1))
            .orElse(now));
  }
}
