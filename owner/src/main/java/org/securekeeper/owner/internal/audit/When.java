package org.securekeeper.owner.internal.audit;

import java.time.Duration;
import java.time.Instant;

/**
 * When an entry was made. Its own time is the host's word, and the witnesses' stamps bound that.
 *
 * @param time the host's, unless that lies outside the bounds
 * @param earliest when the witnesses did not have the entry yet
 * @param latest when they had it
 * @param confirmed whether the host's time is right to within a few minutes
 */
public record When(Instant time, Instant earliest, Instant latest, boolean confirmed) {
  /** Stamps that lie no further apart confirm a time. */
  static final Duration PRECISION = Duration.ofMinutes(5);

  /** By how much the clocks of hosts and witnesses may differ. */
  private static final Duration SKEW = Duration.ofMinutes(1);

  static When of(Instant claimed, Instant earliest, Instant latest) {
    if (claimed.isBefore(earliest.minus(SKEW)) || claimed.isAfter(latest.plus(SKEW))) {
      return new When(claimed.isBefore(earliest) ? earliest : latest, earliest, latest, false);
    }
    return new When(
        claimed, earliest, latest, !latest.isAfter(earliest.plus(PRECISION).plus(SKEW)));
  }

  /** Whether it may lie in that span, whose end is not part of it. */
  public boolean mayLieIn(Instant since, Instant until) {
    return !(confirmed ? time : latest).isBefore(since)
        && (confirmed ? time : earliest).isBefore(until);
  }
}
