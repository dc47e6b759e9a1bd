package org.securekeeper.protocol.internal;

import java.time.Instant;
import java.util.List;

/** The rule by which a replica is ready: it serves writes, with a certificate that is in date. */
public final class Readiness {
  private static final List<String> SERVING =
      List.of("leader", "follower", "observer", "standalone");

  private Readiness() {}

  public static boolean serves(String role) {
    return SERVING.contains(role);
  }

  /** Why a replica in {@code role} is not ready. Empty if it is. */
  public static String problem(String role, Instant certificateExpiry, Instant now) {
    if (!serves(role)) {
      return "it does not serve writes";
    }
    return certificateExpiry.isBefore(now) ? "its certificate has expired; run provision" : "";
  }
}
