package org.securekeeper.cli;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.securekeeper.owner.internal.state.OwnerState;

/** Says how long a host can ignore a change that takes a right away. */
final class Exposure {
  private Exposure() {}

  /** {@code what} is what the host can do with an older bundle, as in "let this client read". */
  static void print(OwnerState state, String what) {
    Instant now = Instant.now();
    Instant until = state.exposedUntil(now).truncatedTo(ChronoUnit.SECONDS);
    if (state.journal().isBehind()) {
      System.out.println("A folder that is behind cannot tell how long a host can ignore this.");
    } else if (state.witnessing().verified()) {
      System.out.println("The witnesses enforce this as soon as 'provision' succeeds.");
    } else if (state.replicas().serial() > 0 && until.isAfter(now)) {
      System.out.printf(
          "A host that keeps an older bundle can %s, even what is written later, until %s%s.%n",
          what, until, state.keys().isRotating() ? " if you provision now" : "");
      System.out.println(
          "Then its last certificate expires. To end it sooner, run 'rekey --new-server-ca'.");
    }
  }
}
