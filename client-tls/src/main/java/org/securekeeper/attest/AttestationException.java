package org.securekeeper.attest;

import java.io.Serial;

/** Evidence was refused. The message is one line that names the cause. */
public final class AttestationException extends Exception {
  @Serial private static final long serialVersionUID = 1;

  private static final int MAX_MESSAGE_LENGTH = 600;

  /** The check that failed. */
  public enum Reason {
    /** The evidence, or the RA-TLS value around it, is in no supported format. */
    MALFORMED_EVIDENCE,
    /** The claims are not in their canonical form. */
    MALFORMED_CLAIMS,
    /** The certificate carries no RA-TLS extension. */
    NO_EVIDENCE,
    /** The evidence is simulated or virtual, and the policy wants hardware. */
    INSECURE_PLATFORM,
    /** The platform's certificate chain is invalid, out of date or under another root. */
    PCK_CHAIN,
    /** The platform's key did not sign the quoting enclave's report. */
    QE_REPORT_SIGNATURE,
    /** The quoting enclave's report does not vouch for the attestation key. */
    ATTESTATION_KEY,
    /** The attestation key did not sign the quote. */
    QUOTE_SIGNATURE,
    /** Collateral is not configured, or could not be read or fetched. */
    COLLATERAL_UNAVAILABLE,
    /** Collateral is in no supported format. */
    MALFORMED_COLLATERAL,
    /** Collateral is past its next update, or not yet issued. */
    COLLATERAL_DATE,
    /** The TCB signing certificate is invalid, out of date or under another root. */
    COLLATERAL_CHAIN,
    /** A revocation list was not signed by the CA that it must speak for. */
    CRL_SIGNATURE,
    /** A certificate is on a revocation list. */
    CERTIFICATE_REVOKED,
    /** The TCB signing key did not sign the quoting enclave's identity. */
    QE_IDENTITY_SIGNATURE,
    /** The quoting enclave is not the one that the identity describes. */
    QE_IDENTITY,
    /** The TCB signing key did not sign the TCB info. */
    TCB_INFO_SIGNATURE,
    /** The TCB info is for another FMSPC or PCE id. */
    TCB_INFO_PLATFORM,
    /** The platform or its quoting enclave is below every listed TCB level. */
    TCB_LEVEL,
    /** The policy does not accept the TCB status. */
    TCB_STATUS,
    /** The host can read the enclave's memory, and the policy forbids that. */
    DEBUG_ENCLAVE,
    /** The policy does not approve the measurement. */
    MEASUREMENT,
    /** The evidence was made for other claims. */
    REPORT_DATA,
    /** The claims are those of another kind of enclave. */
    ROLE,
    /** The claims name another key than the certificate's. */
    TLS_KEY,
    /** The claims are those of another deployment. */
    DEPLOYMENT,
    /** The host started the enclave in a mode that it was not built for, such as 32-bit. */
    ATTRIBUTES,
    /** The collateral is from an older TCB evaluation than the policy asks for. */
    TCB_EVALUATION
  }

  private final Reason reason;

  /** Makes a refusal. The message may quote hostile text: it is cut to one printable line. */
  public AttestationException(Reason reason, String message) {
    super(oneLine(message));
    this.reason = reason;
  }

  /** Makes a refusal whose message ends with that of its cause. */
  AttestationException(Reason reason, String message, Throwable cause) {
    super(oneLine(message + ": " + describe(cause)), cause);
    this.reason = reason;
  }

  /** Returns the check that failed. */
  public Reason reason() {
    return reason;
  }

  private static String describe(Throwable cause) {
    String name = cause.getClass().getSimpleName();
    return cause.getMessage() == null ? name : cause.getMessage() + " (" + name + ")";
  }

  private static String oneLine(String message) {
    String line = message.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]+", " ");
    return line.length() <= MAX_MESSAGE_LENGTH
        ? line
        : line.substring(0, MAX_MESSAGE_LENGTH) + "...";
  }
}
