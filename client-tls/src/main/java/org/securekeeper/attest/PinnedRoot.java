package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException.Reason;

/** The one CA that quotes and collateral must lead to. */
record PinnedRoot(X509Certificate certificate) {
  private static final String INTEL_RESOURCE = "intel-sgx-root-ca.pem";
  private static final String INTEL_SHA256 =
      "44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3";

  private static final String CRL_DISTRIBUTION_POINTS = "2.5.29.31";
  private static final int FIRST_CHOICE = 0xa0;
  private static final int URI_NAME = 0x86;

  private static final Pattern PEM =
      Pattern.compile("-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\\s]++)-----END CERTIFICATE-----");

  /** Returns Intel's SGX root CA. The hash stops another jar from shadowing the resource. */
  static X509Certificate intel() {
    try (InputStream in = PinnedRoot.class.getResourceAsStream(INTEL_RESOURCE)) {
      X509Certificate root =
          (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
      if (!Bytes.hex(Bytes.sha256(root.getEncoded())).equals(INTEL_SHA256)) {
        throw new IllegalStateException(INTEL_RESOURCE + " is not Intel's SGX root CA");
      }
      return root;
    } catch (IOException | CertificateException e) {
      throw new IllegalStateException("cannot load " + INTEL_RESOURCE, e);
    }
  }

  /**
   * Returns the certificates in {@code pem}, leaf first, if they are a path to this root that is
   * valid at {@code now}. Revocation is the caller's to check.
   *
   * @param length how many there must be, with the root. Depth tells Intel's certificates apart: it
   *     keeps a platform's key from signing collateral.
   */
  List<X509Certificate> validate(String pem, int length, Instant now, Reason reason, String subject)
      throws AttestationException {
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      List<X509Certificate> chain = parse(factory, pem);
      if (chain.size() != length) {
        throw new AttestationException(
            reason, subject + " has " + chain.size() + " certificates, not " + length);
      }
      if (!chain.get(length - 1).getPublicKey().equals(certificate.getPublicKey())) {
        throw new AttestationException(reason, subject + " does not end at the pinned root");
      }
      certificate.checkValidity(Date.from(now));
      PKIXParameters parameters = new PKIXParameters(Set.of(new TrustAnchor(certificate, null)));
      parameters.setRevocationEnabled(false);
      parameters.setDate(Date.from(now));
      CertPathValidator.getInstance("PKIX")
          .validate(factory.generateCertPath(chain.subList(0, length - 1)), parameters);
      return chain;
    } catch (GeneralSecurityException | RuntimeException | StackOverflowError e) {
      // On malformed input the JDK's X.509 parser throws unchecked exceptions, and it follows
      // nested values to any depth.
      throw new AttestationException(reason, subject + " is invalid", e);
    }
  }

  /** Returns the first address at which this root says that its revocation list is published. */
  @Nullable URI crlAddress() {
    try {
      Optional<Cursor> extension =
          Der.extension(certificate, CRL_DISTRIBUTION_POINTS, Reason.PCK_CHAIN, "root");
      if (extension.isEmpty()) {
        return null;
      }
      Cursor point = Der.read(Der.read(extension.get(), Der.SEQUENCE), Der.SEQUENCE);
      Cursor fullName = Der.read(Der.read(point, FIRST_CHOICE), FIRST_CHOICE);
      return new URI(new String(Der.read(fullName, URI_NAME).rest(), US_ASCII));
    } catch (AttestationException | URISyntaxException e) {
      return null; // A distribution point need not be an address.
    }
  }

  private static List<X509Certificate> parse(CertificateFactory factory, String pem)
      throws CertificateException {
    List<X509Certificate> chain = new ArrayList<>();
    Matcher block = PEM.matcher(pem);
    while (block.find()) {
      String base64 = block.group(1).replaceAll("\\s", "");
      byte[] der = Base64.getDecoder().decode(base64);
      if (!Base64.getEncoder().encodeToString(der).equals(base64)) {
        throw new CertificateException("a certificate is not in canonical base64");
      }
      chain.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(der)));
    }
    return chain;
  }
}
