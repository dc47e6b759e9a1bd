package org.securekeeper.owner.internal.state;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How far a majority of the witnesses had an era's history at some time, by the owner's clock.
 *
 * @param time in seconds since 1970
 * @param expired whether the owner has let the archive go up to here. An era has one such at most.
 */
public record Milestone(int keySet, long time, long size, long zxid, boolean expired) {
  /** They are noted no more often than this, unless nothing is to be retained. */
  private static final Duration APART = Duration.ofDays(1);

  /** Whether another should be noted now. */
  public static boolean isDue(List<Milestone> all, int keySet, Instant now, Duration retention) {
    long since = now.minus(retention.isZero() ? Duration.ZERO : APART).getEpochSecond();
    return all.stream().noneMatch(one -> one.keySet == keySet && one.time > since);
  }

  /** Those of two copies, without any that an expired one has passed. */
  static List<Milestone> joining(List<Milestone> ours, List<Milestone> theirs) {
    List<Milestone> all = Stream.concat(ours.stream(), theirs.stream()).distinct().toList();
    for (Milestone one : all.stream().filter(Milestone::expired).toList()) {
      all = expiring(all, one.keySet, Instant.ofEpochSecond(one.time));
    }
    return all.stream().sorted(Comparator.comparingLong(Milestone::time)).toList();
  }

  /** Of those of that era from up to {@code limit}, only the newest stays, and has expired. */
  public static List<Milestone> expiring(List<Milestone> all, int keySet, Instant limit) {
    Predicate<Milestone> old =
        one -> one.keySet == keySet && (one.expired || one.time <= limit.getEpochSecond());
    List<Milestone> next = new ArrayList<>();
    all.stream()
        .filter(old)
        .max(Comparator.comparingLong(Milestone::size).thenComparingLong(Milestone::time))
        .ifPresent(one -> next.add(new Milestone(keySet, one.time, one.size, one.zxid, true)));
    all.stream().filter(old.negate()).forEach(next::add);
    return next;
  }
}
