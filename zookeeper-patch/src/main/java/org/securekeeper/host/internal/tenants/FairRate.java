package org.securekeeper.host.internal.tenants;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps a replica's processors from being full while a modest tenant, one that stays within the
 * fair rate, is at work: all others are then held to that rate. Taking turns would not do, since a
 * request on a full machine waits for the kernel's scheduler too. While no modest tenant is at
 * work, nobody is held back.
 */
public final class FairRate {
  /** A request counts once more for each so many bytes of itself and of replies. */
  public static final int BYTES_A_REQUEST = 4 << 10;

  /** A tenant that has rested may catch up by this much. */
  static final long BURST_NANOS = MILLISECONDS.toNanos(20);

  /** For so long after a request, a modest tenant counts as at work. */
  static final long AT_WORK_NANOS = SECONDS.toNanos(5);

  /** A gap in a flood, such as a garbage collection, does not make its tenant modest. */
  static final long GAP_NANOS = MILLISECONDS.toNanos(250);

  /** So that no session expires because its connection pauses. */
  static final long PAUSE_NANOS_MAX = SECONDS.toNanos(1);

  private final long nanosARequest;

  /** The modest tenants, and when each was last seen so. */
  private final Map<Account, Long> modest = new ConcurrentHashMap<>();

  /** With 0, nobody is ever held back. */
  public FairRate(int requestsASecond) {
    nanosARequest = requestsASecond == 0 ? 0 : SECONDS.toNanos(1) / requestsASecond;
  }

  Account open(long now) {
    return new Account(now);
  }

  private boolean isAnyModest(long now) {
    if (modest.isEmpty()) {
      return false;
    }
    for (long seen : modest.values()) {
      if (now - seen < AT_WORK_NANOS) {
        return true;
      }
    }
    modest.values().removeIf(seen -> now - seen >= AT_WORK_NANOS);
    return false;
  }

  /** One tenant's use of the rate. Times are those of {@link System#nanoTime}. */
  final class Account {
    private final AtomicLong bookedUntil;
    private volatile long lastBeyond;

    private Account(long now) {
      bookedUntil = new AtomicLong(now - BURST_NANOS);
      lastBeyond = now - GAP_NANOS;
    }

    /** Counts a request. Returns for how many nanoseconds its connection must pause, or 0. */
    long request(long bytes, long now) {
      return count(bytes, true, now);
    }

    /** The same for a ping, which does not show that its tenant is at work. */
    long ping(long bytes, long now) {
      return count(bytes, false, now);
    }

    private long count(long bytes, boolean atWork, long now) {
      // What it takes beyond the rate while nobody minds is no debt.
      boolean free = bookedUntil.get() - now > 0 && !isAnyModest(now);
      long ahead = free ? 1 : book(1 + bytes / BYTES_A_REQUEST, now);
      if (atWork || ahead > 0) {
        note(ahead > 0, now);
      }
      return ahead > 0 && !free && isAnyModest(now) ? ahead : 0;
    }

    /** Counts a write that has come through another replica, and cannot be held back here. */
    void writeElsewhere(long now) {
      note(bookedUntil.get() - now > 0 || book(1, now) > 0, now);
    }

    /** Returns how long the tenant is then booked beyond now. */
    private long book(long requests, long now) {
      long nanos = requests * nanosARequest;
      return bookedUntil.updateAndGet(
              was -> now + Math.min(Math.max(was - now, -BURST_NANOS) + nanos, PAUSE_NANOS_MAX))
          - now;
    }

    private void note(boolean beyond, long now) {
      if (beyond) {
        lastBeyond = now;
        modest.remove(this);
      } else if (now - lastBeyond >= GAP_NANOS) {
        Long seen = modest.get(this);
        if (seen == null || now - seen >= GAP_NANOS) {
          modest.put(this, now);
        }
      }
    }

    void close() {
      modest.remove(this);
    }
  }
}
