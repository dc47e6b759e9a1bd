package org.securekeeper.owner.internal.crypto;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Checks a client CA that the owner brings, before the enclaves come to depend on it. */
public final class ClientCas {
  private static final List<String> P256_AND_P384 = List.of("1.2.840.10045.3.1.7", "1.3.132.0.34");

  private ClientCas() {}

  public static void requireUsable(X509Certificate ca) throws IOException {
    String name = ca.getSubjectX500Principal().getName();
    if (ca.getBasicConstraints() < 0) {
      throw new BadInputException(name + " is not the certificate of a CA.");
    }
    if (ca.getNotAfter().toInstant().isBefore(Instant.now())) {
      throw new BadInputException("The CA " + name + " has expired.");
    }
    if (!isSupported(ca.getPublicKey())) {
      throw new BadInputException(
          "The CA " + name + " needs a key of RSA-2048 or more, P-256 or P-384.");
    }
  }

  private static boolean isSupported(PublicKey key) {
    if (key instanceof RSAPublicKey rsa) {
      return rsa.getModulus().bitLength() >= 2048;
    }
    Object curve =
        SubjectPublicKeyInfo.getInstance(key.getEncoded()).getAlgorithm().getParameters();
    return key instanceof ECPublicKey && P256_AND_P384.contains(String.valueOf(curve));
  }

  /** A host that has a certificate from such a CA could use it as a client, and read everything. */
  public static boolean mayCertifyHosts(X509Certificate ca) throws GeneralSecurityException {
    List<String> usages = ca.getExtendedKeyUsage();
    return usages == null
        || usages.contains(KeyPurposeId.id_kp_serverAuth.getId())
        || usages.contains(KeyPurposeId.anyExtendedKeyUsage.getId());
  }

  public static boolean isKeyOf(X509Certificate ca, PrivateKey key) throws IOException {
    try {
      new Authority(ca, key)
          .certifyClient("probe", ca.getPublicKey(), Duration.ZERO)
          .verify(ca.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
