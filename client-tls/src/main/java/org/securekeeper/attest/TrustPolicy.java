package org.securekeeper.attest;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * Which enclaves a verifier accepts.
 *
 * @param measurements the approved MRENCLAVE values in lower-case hex; if empty, nothing passes
 * @param insecurePlatform whether simulated, virtual and debug enclaves pass. Their hosts can read
 *     their keys, and anyone can write simulated or virtual evidence.
 * @param acceptedTcb the statuses that pass, whatever their advisories. None implies another, and
 *     {@link TcbStatus#REVOKED} fails even if listed.
 * @param acceptedAdvisories those that the enclaves mitigate in software. A platform that needs
 *     such hardening against these alone counts as up to date.
 * @param minTcbEvaluation the oldest of Intel's TCB evaluations to judge by. Intel goes on signing
 *     older ones, by which an unpatched machine is up to date.
 */
public record TrustPolicy(
    Set<String> measurements,
    boolean insecurePlatform,
    Set<TcbStatus> acceptedTcb,
    Set<String> acceptedAdvisories,
    int minTcbEvaluation) {
  /** What Intel's SDK mitigates in every SecureKeeper enclave: stale data in MMIO and the xAPIC. */
  public static final Set<String> MITIGATED_ADVISORIES = Set.of("INTEL-SA-00615", "INTEL-SA-00657");

  /** The default of {@link #minTcbEvaluation}. */
  public static final int MIN_TCB_EVALUATION = 17;

  private static final Pattern MEASUREMENT = Pattern.compile("[0-9a-f]{64}");
  private static final Pattern ADVISORY = Pattern.compile("INTEL-[A-Z]+-[0-9]{5}");

  /**
   * Copies the sets.
   *
   * @throws IllegalArgumentException if a measurement is not 64 lower-case hex digits, or an
   *     advisory is not spelt as Intel spells it
   */
  public TrustPolicy {
    measurements = Set.copyOf(measurements);
    acceptedTcb = Set.copyOf(acceptedTcb);
    acceptedAdvisories = Set.copyOf(acceptedAdvisories);
    for (String measurement : measurements) {
      if (!MEASUREMENT.matcher(measurement).matches()) {
        throw new IllegalArgumentException(
            "measurement '" + measurement + "' is not 64 lower-case hex digits");
      }
    }
    acceptedAdvisories.forEach(TrustPolicy::advisory);
  }

  /** With {@link #MITIGATED_ADVISORIES} and {@link #MIN_TCB_EVALUATION}. */
  public TrustPolicy(
      Set<String> measurements, boolean insecurePlatform, Set<TcbStatus> acceptedTcb) {
    this(measurements, insecurePlatform, acceptedTcb, MITIGATED_ADVISORIES, MIN_TCB_EVALUATION);
  }

  /**
   * Returns {@code id}.
   *
   * @throws IllegalArgumentException unless it has the form of INTEL-SA-00615
   */
  public static String advisory(String id) {
    if (!ADVISORY.matcher(id).matches()) {
      throw new IllegalArgumentException("'" + id + "' is no advisory, such as INTEL-SA-00615");
    }
    return id;
  }

  boolean accepts(TcbVerdict verdict) {
    TcbStatus status = verdict.status();
    boolean hardened =
        !verdict.advisories().isEmpty() && acceptedAdvisories.containsAll(verdict.advisories());
    return (status != TcbStatus.REVOKED && acceptedTcb.contains(status))
        || (status == TcbStatus.SW_HARDENING_NEEDED
            && hardened
            && acceptedTcb.contains(TcbStatus.UP_TO_DATE));
  }
}
