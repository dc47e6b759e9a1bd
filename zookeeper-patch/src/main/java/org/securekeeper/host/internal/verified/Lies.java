package org.securekeeper.host.internal.verified;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.EnclaveError;

/**
 * Counts the lies that the enclaves and the witnesses have caught on this replica. An honest host
 * comes to tell them when its data has been tampered with, or restored from an old copy.
 */
public final class Lies {
  private static final Map<EnclaveError, String> KINDS =
      Map.of(
          EnclaveError.LIE_ANSWER, "answer",
          EnclaveError.LIE_FORK, "fork",
          EnclaveError.LIE_STALE, "stale",
          EnclaveError.LIE_UNWITNESSED, "unwitnessed",
          EnclaveError.LIE_ORDER, "order",
          EnclaveError.LEDGER_ORDER, "order",
          EnclaveError.LEDGER_SEAL, "data",
          EnclaveError.LEDGER_INTENT, "intent",
          EnclaveError.LEDGER_SESSION, "session",
          EnclaveError.LEDGER_EFFECT, "effect");

  static final String FORK = "fork";
  static final String ROLLBACK = "rollback";

  /** Every kind is there from the start, so that its first count is an increase. */
  private final Map<String, LongAdder> counts =
      Stream.concat(KINDS.values().stream(), Stream.of(ROLLBACK))
          .distinct()
          .collect(Collectors.toUnmodifiableMap(kind -> kind, kind -> new LongAdder()));

  /** Ignores an error that is no lie. */
  public void count(@Nullable Enum<?> error) {
    if (error instanceof EnclaveError known && KINDS.containsKey(known)) {
      count(KINDS.get(known));
    }
  }

  void count(String kind) {
    Objects.requireNonNull(counts.get(kind)).increment();
  }

  public long total() {
    return counts.values().stream().mapToLong(LongAdder::sum).sum();
  }

  Map<String, Number> byKind() {
    return Map.copyOf(counts);
  }
}
