package org.securekeeper.attest;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Set;
import org.securekeeper.attest.AttestationException.Reason;

/** A revocation list that is current and was signed by its CA. */
final class RevocationList {
  private final X509CRL list;

  private RevocationList(X509CRL list) {
    this.list = list;
  }

  static RevocationList verify(byte[] der, X509Certificate ca, Instant now, String subject)
      throws AttestationException {
    X509CRL list = parse(der, subject);
    if (!list.getIssuerX500Principal().equals(ca.getSubjectX500Principal())) {
      throw new AttestationException(
          Reason.CRL_SIGNATURE,
          subject
              + " is from "
              + list.getIssuerX500Principal()
              + ", not "
              + ca.getSubjectX500Principal());
    }
    try {
      list.verify(ca.getPublicKey());
    } catch (GeneralSecurityException | RuntimeException e) {
      throw new AttestationException(Reason.CRL_SIGNATURE, subject + " has a bad signature", e);
    }
    // A critical extension would mark a delta or partial list, whose silence proves nothing.
    Set<String> critical = list.getCriticalExtensionOIDs();
    if (list.getNextUpdate() == null || (critical != null && !critical.isEmpty())) {
      throw new AttestationException(
          Reason.MALFORMED_COLLATERAL, subject + " is not a complete list with a next update");
    }
    new Validity(list.getThisUpdate().toInstant(), list.getNextUpdate().toInstant())
        .check(now, subject);
    return new RevocationList(list);
  }

  /** Refuses {@code certificate}, which this list's CA issued, if it is listed. */
  void check(X509Certificate certificate, String subject) throws AttestationException {
    if (list.isRevoked(certificate)) {
      throw new AttestationException(
          Reason.CERTIFICATE_REVOKED,
          subject + " is revoked (serial " + certificate.getSerialNumber().toString(16) + ")");
    }
  }

  private static X509CRL parse(byte[] der, String subject) throws AttestationException {
    try {
      return (X509CRL)
          CertificateFactory.getInstance("X.509").generateCRL(new ByteArrayInputStream(der));
    } catch (GeneralSecurityException | RuntimeException | StackOverflowError e) {
      // On malformed input the JDK's X.509 parser throws unchecked exceptions, and it follows
      // nested values to any depth.
      throw new AttestationException(Reason.MALFORMED_COLLATERAL, subject + " is malformed", e);
    }
  }
}
