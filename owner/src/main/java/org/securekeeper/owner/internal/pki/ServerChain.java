package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.CertPathValidator;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.securekeeper.owner.Pem;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The server CA as a company's CA has signed it, then each CA above it. The last is the one that
 * clients trust, so replicas serve all the others.
 */
public record ServerChain(List<X509Certificate> certificates) {
  /** An enclave's certificate and quote must fit beside it, in a TLS message of 16 KiB. */
  private static final int SERVED_BYTES_MAX = 8 << 10;

  /**
   * Finds the certificate for {@code key} in a file, and its issuers, which may be in any order.
   */
  public static ServerChain read(List<Path> files, PublicKey key)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> rest = new ArrayList<>();
    for (Path file : files) {
      rest.addAll(Pem.certificates(file));
    }
    rest.removeIf(one -> one.getPublicKey().equals(key) && Certificates.isSelfIssued(one));
    List<X509Certificate> chain = new ArrayList<>();
    var next = rest.stream().filter(one -> one.getPublicKey().equals(key)).findFirst();
    while (next.isPresent()) {
      X509Certificate below = next.get();
      chain.add(below);
      rest.removeIf(below::equals);
      next = Certificates.isSelfIssued(below) ? Optional.empty() : issuerOf(below, rest);
    }
    if (chain.isEmpty()) {
      throw new BadInputException(
          "No certificate there is for this folder's server CA. Have the CSR of 'server-ca request' signed.");
    }
    if (chain.size() == 1) {
      throw new BadInputException(
          "Also give the certificate of its issuer %s, and of each CA above that."
              .formatted(chain.get(0).getIssuerX500Principal().getName()));
    }
    return new ServerChain(chain);
  }

  private static Optional<X509Certificate> issuerOf(
      X509Certificate below, List<X509Certificate> all) {
    return all.stream().filter(one -> Certificates.hasCertified(one, below)).findFirst();
  }

  /** What follows an enclave's own certificate in a handshake. */
  public List<X509Certificate> served() {
    boolean endsInRoot = Certificates.isSelfIssued(top());
    return certificates.subList(0, certificates.size() - (endsInRoot ? 1 : 0));
  }

  public X509Certificate top() {
    return certificates.get(certificates.size() - 1);
  }

  /** When the first of its certificates expires. */
  public Instant expiry() {
    return certificates.stream().map(Certificates::expiry).min(Instant::compareTo).orElseThrow();
  }

  /** Refuses a chain that an enclave could not serve, or that clients would not take as a CA's. */
  public void requireServable() throws IOException, GeneralSecurityException {
    int size = 0;
    for (X509Certificate one : served()) {
      String whose = "The certificate of " + Certificates.name(one);
      List<String> usages = one.getExtendedKeyUsage();
      if (one.getBasicConstraints() < 0 || !Certificates.isCa(one)) {
        throw new BadInputException(whose + " is not that of a CA. Have it issued as one.");
      }
      if (usages != null
          && !usages.contains(KeyPurposeId.id_kp_serverAuth.getId())
          && !usages.contains(KeyPurposeId.anyExtendedKeyUsage.getId())) {
        throw new BadInputException(whose + " has an extended key usage without serverAuth.");
      }
      Certificates.requireReadable(one.getEncoded(), whose);
      size += one.getEncoded().length;
    }
    if (size > SERVED_BYTES_MAX) {
      throw new BadInputException(
          "The chain has %,d bytes, and may have %,d.".formatted(size, SERVED_BYTES_MAX));
    }
  }

  /** Why a client that trusts the top would refuse a server with {@code leaf}, if it would. */
  public Optional<String> problemWith(X509Certificate leaf, Instant now)
      throws GeneralSecurityException {
    List<X509Certificate> path = new ArrayList<>(certificates.subList(0, certificates.size() - 1));
    path.add(0, leaf);
    PKIXParameters rules = new PKIXParameters(Set.of(new TrustAnchor(top(), null)));
    rules.setRevocationEnabled(false);
    rules.setPolicyQualifiersRejected(false);
    rules.setDate(Date.from(now));
    try {
      CertPathValidator.getInstance("PKIX")
          .validate(CertificateFactory.getInstance("X.509").generateCertPath(path), rules);
      return Optional.empty();
    } catch (CertPathValidatorException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
