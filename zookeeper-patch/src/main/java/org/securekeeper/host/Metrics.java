package org.securekeeper.host;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.zookeeper.metrics.MetricsContext;

/** Counts what the enclaves report. The names are the enclave's constants, never a user's text. */
public final class Metrics {
  private final Map<String, LongAdder> errors = new ConcurrentHashMap<>();
  private final Map<String, LongAdder> failedHandshakes = new ConcurrentHashMap<>();

  void count(String error) {
    counter(errors, error).increment();
  }

  void countFailedHandshake(String reason) {
    counter(failedHandshakes, reason.toLowerCase(Locale.ROOT)).increment();
  }

  private static LongAdder counter(Map<String, LongAdder> counters, String name) {
    return counters.computeIfAbsent(name, key -> new LongAdder());
  }

  void register(MetricsContext context) {
    context.registerGauge("securekeeper_integrity_failures", counter(errors, "INTEGRITY")::sum);
    context.registerGauge("securekeeper_denials", counter(errors, "DENIED")::sum);
    context.registerGaugeSet("securekeeper_handshake_failures", () -> Map.copyOf(failedHandshakes));
  }
}
