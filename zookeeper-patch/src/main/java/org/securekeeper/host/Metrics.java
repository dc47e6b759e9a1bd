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

  private final LongAdder batches = new LongAdder();
  private final LongAdder replies = new LongAdder();

  public void countBatch(int size) {
    batches.increment();
    replies.add(size);
  }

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
    context.registerGauge("securekeeper_reply_batches", batches::sum);
    context.registerGauge("securekeeper_batched_replies", replies::sum);
    context.registerGauge(
        "securekeeper_average_batch_size",
        () -> (double) replies.sum() / Math.max(1, batches.sum()));
    context.registerGauge("securekeeper_integrity_failures", counter(errors, "INTEGRITY")::sum);
    context.registerGauge("securekeeper_denials", counter(errors, "DENIED")::sum);
    context.registerGaugeSet("securekeeper_handshake_failures", () -> Map.copyOf(failedHandshakes));
  }
}
