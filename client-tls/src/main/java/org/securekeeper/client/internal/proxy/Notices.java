package org.securekeeper.client.internal.proxy;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.slf4j.Logger;

/** The proxy's warnings. Clients retry for ever, so each topic gets at most a line a minute. */
final class Notices {
  private static final long QUIET_NANOS = Duration.ofMinutes(1).toNanos();

  private record Said(long at, long leftOut) {}

  private final Logger log;
  private final LongSupplier nanoTime;
  private final Map<String, Said> topics = new HashMap<>();

  Notices(Logger log, LongSupplier nanoTime) {
    this.log = log;
    this.nanoTime = nanoTime;
  }

  /** Returns whether the line was logged. No peer may choose {@code topic}, since each is kept. */
  synchronized boolean warn(String topic, String line) {
    long now = nanoTime.getAsLong();
    Said last = topics.get(topic);
    if (last != null && now - last.at() < QUIET_NANOS) {
      topics.put(topic, new Said(last.at(), last.leftOut() + 1));
      return false;
    }
    topics.put(topic, new Said(now, 0));
    if (last == null || last.leftOut() == 0) {
      log.warn("{}", line);
    } else {
      log.warn("{} (and {} more since the last such line)", line, last.leftOut());
    }
    return true;
  }
}
