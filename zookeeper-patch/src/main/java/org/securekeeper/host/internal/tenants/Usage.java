package org.securekeeper.host.internal.tenants;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one tenant takes of this replica at the moment, and how often it has met a limit. */
public final class Usage {
  private static final Logger LOG = LoggerFactory.getLogger(Usage.class);

  final AtomicInteger clients = new AtomicInteger();
  final AtomicInteger requests = new AtomicInteger();

  /** Of those requests, and of the replies that they are likely to get. */
  final AtomicLong requestBytes = new AtomicLong();

  /** Of the replies that wait for its slow clients. */
  final AtomicLong unreadBytes = new AtomicLong();

  final LongAdder received = new LongAdder();

  /** How often a connection had to pause for a rate. */
  final LongAdder pauses = new LongAdder();

  final FairRate.Account fair;

  private final Map<Limit, LongAdder> refusals = new ConcurrentHashMap<>();
  private final AtomicLong busyUntil = new AtomicLong(System.nanoTime());
  private final String name;
  private final LogLimiter warnings;

  Usage(String name, FairRate fairRate) {
    this.fair = fairRate.open(System.nanoTime());
    this.name = name;
    this.warnings = new LogLimiter(LOG, "refusals to the tenant " + name);
  }

  /** Counts and logs that something was turned down. */
  public void refused(Limit limit, long value) {
    refusals.computeIfAbsent(limit, same -> new LongAdder()).increment();
    warnings.warn("The tenant {} has reached its limit of {} {}", name, value, limit.word());
  }

  /** Logs what else keeps a client of the tenant from being served. */
  public void warn(String why) {
    warnings.warn("Refused a client of the tenant {}: {}", name, why);
  }

  /** Counts a write that a client has made through another replica. */
  public void wroteElsewhere() {
    fair.writeElsewhere(System.nanoTime());
  }

  long refusals(Limit limit) {
    LongAdder count = refusals.get(limit);
    return count == null ? 0 : count.sum();
  }

  /** Books so much of the tenant's time. Returns how long it is then booked beyond now. */
  long book(long nanos) {
    long now = System.nanoTime();
    return busyUntil.updateAndGet(was -> now + Math.max(was - now, -FairRate.BURST_NANOS) + nanos)
        - now;
  }
}
