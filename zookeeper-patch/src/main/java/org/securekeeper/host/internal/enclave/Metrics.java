package org.securekeeper.host.internal.enclave;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.zookeeper.metrics.MetricsContext;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.EnclaveError;

/** The counts of one deployment. Every label is a constant of ours, never a user's text. */
public final class Metrics {
  private final LongAdder integrityFailures = new LongAdder();
  private final LongAdder unknownKeys = new LongAdder();
  private final LongAdder denials = new LongAdder();
  private final Map<String, LongAdder> failedHandshakes = new ConcurrentHashMap<>();
  private final LongAdder batches = new LongAdder();
  private final LongAdder replies = new LongAdder();
  private final LongAdder shortReads = new LongAdder();

  /** Null unless these are a tenant's. */
  private final @Nullable Metrics total;

  public Metrics() {
    this(null);
  }

  /** Whatever is counted here also counts in {@code total}. */
  public Metrics(@Nullable Metrics total) {
    this.total = total;
  }

  public void countShortRead() {
    shortReads.increment();
  }

  public void countBatch(int size) {
    Metrics counting = total == null ? this : total;
    counting.batches.increment();
    counting.replies.add(size);
  }

  public void count(Fault fault) {
    if (total != null) {
      total.count(fault);
    }
    if (fault.is(EnclaveError.INTEGRITY)) {
      integrityFailures.increment();
    } else if (fault.is(EnclaveError.UNKNOWN_KEY)) { // a damaged key id looks the same
      unknownKeys.increment();
      integrityFailures.increment();
    } else if (fault.is(EnclaveError.DENIED)) {
      denials.increment();
    }
  }

  public void countFailedHandshake(Fault fault) {
    if (total != null) {
      total.countFailedHandshake(fault);
    }
    String reason = fault.kind().name().toLowerCase(Locale.ROOT);
    failedHandshakes.computeIfAbsent(reason, key -> new LongAdder()).increment();
  }

  public long integrityFailures() {
    return integrityFailures.sum();
  }

  public long denials() {
    return denials.sum();
  }

  public long failedHandshakes() {
    return failedHandshakes.values().stream().mapToLong(LongAdder::sum).sum();
  }

  public void register(MetricsContext context) {
    context.registerGauge("securekeeper_short_reads", shortReads::sum);
    context.registerGauge("securekeeper_reply_batches", batches::sum);
    context.registerGauge("securekeeper_batched_replies", replies::sum);
    context.registerGauge(
        "securekeeper_average_batch_size",
        () -> (double) replies.sum() / Math.max(1, batches.sum()));
    context.registerGauge("securekeeper_integrity_failures", integrityFailures::sum);
    context.registerGauge("securekeeper_unknown_keys", unknownKeys::sum);
    context.registerGauge("securekeeper_denials", denials::sum);
    context.registerGaugeSet("securekeeper_handshake_failures", () -> Map.copyOf(failedHandshakes));
  }
}
