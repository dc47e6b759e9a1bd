package org.securekeeper.attest;

import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * Decides whether evidence shows an approved enclave that made the given claims.
 *
 * <p>A verifier keeps no state, and is safe to share between threads if its collateral source is.
 * It consults the source and the clock only for hardware quotes.
 */
public final class EvidenceVerifier {
  private final TrustPolicy policy;
  private final CollateralSource collateral;
  private final Clock clock;
  private final PinnedRoot root;

  /** Makes a verifier that trusts Intel's SGX root CA. */
  public EvidenceVerifier(TrustPolicy policy, CollateralSource collateral, Clock clock) {
    this(policy, collateral, clock, PinnedRoot.intel());
  }

  /** Makes a verifier that trusts {@code root} in place of Intel's, for a test PKI. */
  public EvidenceVerifier(
      TrustPolicy policy, CollateralSource collateral, Clock clock, X509Certificate root) {
    this.policy = policy;
    this.collateral = collateral;
    this.clock = clock;
    this.root = new PinnedRoot(root);
  }

  /**
   * Verifies {@code evidence} and that it binds exactly the bytes {@code claims}. Both may be
   * hostile. What the claims say (role, deployment, challenge) is the caller's to check, after
   * {@link Claims#parse}.
   *
   * @throws AttestationException at the first check that fails
   */
  public Verified verify(byte[] evidence, byte[] claims) throws AttestationException {
    return verifyReportData(evidence, Claims.reportData(claims));
  }

  /**
   * Returns the id that Intel certifies for the machine which made a hardware quote: its PPID, in
   * hex. It stays the same through upgrades of software, firmware and microcode. It says whose
   * evidence this is only once {@link #verify} has accepted the same bytes.
   *
   * @throws AttestationException unless the evidence is a quote with a valid certificate chain
   */
  public String platformId(byte[] evidence) throws AttestationException {
    Quote quote = Evidence.parse(evidence).quote();
    if (quote == null) {
      throw new AttestationException(Reason.INSECURE_PLATFORM, "only hardware has a platform id");
    }
    return Bytes.hex(PckPlatform.of(quote.validChain(root, clock.instant()).get(0)).id());
  }

  /** As {@link #verify}, for an enclave that fills its report data in another way. */
  Verified verifyReportData(byte[] bytes, byte[] reportData) throws AttestationException {
    Evidence evidence = Evidence.parse(bytes);
    Verified verified = checkPlatform(evidence);
    if (verified.debug() && !policy.insecurePlatform()) {
      throw new AttestationException(
          Reason.DEBUG_ENCLAVE,
          "this is a debug enclave, whose memory its host can read; only --insecure-platform accepts it");
    }
    if (!policy.measurements().contains(verified.measurement())) {
      throw new AttestationException(
          Reason.MEASUREMENT, "measurement " + verified.measurement() + " is not approved");
    }
    if (!Arrays.equals(evidence.reportData(), reportData)) {
      throw new AttestationException(
          Reason.REPORT_DATA, "the evidence's report data does not match the claims");
    }
    return verified;
  }

  private Verified checkPlatform(Evidence evidence) throws AttestationException {
    String measurement = Bytes.hex(evidence.measurement());
    Quote quote = evidence.quote();
    if (quote == null) {
      if (!policy.insecurePlatform()) {
        throw new AttestationException(
            Reason.INSECURE_PLATFORM,
            "this is a "
                + evidence.platform()
                + " enclave, which its host can read and imitate; only --insecure-platform accepts it");
      }
      return new Verified(evidence.platform(), measurement, evidence.debug(), null, List.of());
    }
    TcbVerdict tcb =
        new QuoteVerifier(root, collateral, clock.instant(), policy.minTcbEvaluation())
            .verify(quote);
    Attributes.check(quote.report());
    if (!policy.accepts(tcb)) {
      String advisories =
          tcb.advisories().isEmpty() ? "" : " (" + String.join(", ", tcb.advisories()) + ")";
      throw new AttestationException(
          Reason.TCB_STATUS, "TCB status " + tcb.status() + " is not accepted" + advisories);
    }
    return new Verified(Platform.HW, measurement, evidence.debug(), tcb.status(), tcb.advisories());
  }
}
