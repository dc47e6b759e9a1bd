package org.securekeeper.host.internal.probes;

import java.time.Instant;
import java.util.function.Supplier;
import org.securekeeper.protocol.internal.Readiness;

/** How far a replica has come, as its readiness probe tells it. Any thread may use it. */
public final class Health {
  private volatile Supplier<String> problem = () -> "it is starting";

  /** Enters a step of the start. Anyone may read {@code reason}, so it must be a fixed text. */
  public void notReady(String reason) {
    problem = () -> reason;
  }

  /** From now on, the replica is ready whenever {@code status} would call it so. */
  public void follow(
      Supplier<String> role, Supplier<Instant> certificateExpiry, Supplier<String> historyProblem) {
    problem =
        () -> {
          String first = Readiness.problem(role.get(), certificateExpiry.get(), Instant.now());
          return first.isEmpty() ? historyProblem.get() : first;
        };
  }

  /** Why the replica is not ready. Empty if it is. */
  String problem() {
    return problem.get();
  }
}
