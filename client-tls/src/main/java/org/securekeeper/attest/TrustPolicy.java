package org.securekeeper.attest;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * Which enclaves a verifier accepts.
 *
 * @param measurements the approved MRENCLAVE values in lower-case hex; if empty, nothing passes
 * @param insecurePlatform whether simulated, virtual and debug enclaves pass. Their hosts can read
 *     their keys, and anyone can write simulated or virtual evidence.
 * @param acceptedTcb exactly the statuses that pass. None implies another, and {@link
 *     TcbStatus#REVOKED} fails even if listed.
 */
public record TrustPolicy(
    Set<String> measurements, boolean insecurePlatform, Set<TcbStatus> acceptedTcb) {
  private static final Pattern MEASUREMENT = Pattern.compile("[0-9a-f]{64}");

  /**
   * Copies the sets.
   *
   * @throws IllegalArgumentException if a measurement is not 64 lower-case hex digits
   */
  public TrustPolicy {
    measurements = Set.copyOf(measurements);
    acceptedTcb = Set.copyOf(acceptedTcb);
    for (String measurement : measurements) {
      if (!MEASUREMENT.matcher(measurement).matches()) {
        throw new IllegalArgumentException(
            "measurement '" + measurement + "' is not 64 lower-case hex digits");
      }
    }
  }

  boolean accepts(TcbStatus status) {
    return status != TcbStatus.REVOKED && acceptedTcb.contains(status);
  }
}
