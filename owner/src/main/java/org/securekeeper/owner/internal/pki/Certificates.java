package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Refusal;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** What the owner's commands ask about any certificate or key. */
public final class Certificates {
  private static final List<String> P256_P384_P521 =
      List.of("1.2.840.10045.3.1.7", "1.3.132.0.34", "1.3.132.0.35");
  private static final int RSA_BITS_MIN = 2048;
  private static final int RSA_BITS_MAX = 8192;
  private static final int KEY_CERT_SIGN = 5;

  private Certificates() {}

  public static List<X509Certificate> decode(Collection<byte[]> all)
      throws GeneralSecurityException {
    List<X509Certificate> decoded = new ArrayList<>();
    for (byte[] der : all) {
      decoded.add(Pem.certificate(der));
    }
    return decoded;
  }

  public static List<byte[]> encode(Collection<X509Certificate> all)
      throws GeneralSecurityException {
    List<byte[]> encoded = new ArrayList<>();
    for (X509Certificate certificate : all) {
      encoded.add(certificate.getEncoded());
    }
    return encoded;
  }

  /** The subject, as an x509 ACL spells it. */
  public static String name(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().getName();
  }

  /** The key as the certificate spells it, which an enclave hashes and the JDK would normalize. */
  public static byte[] key(X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    return new JcaX509CertificateHolder(certificate).getSubjectPublicKeyInfo().getEncoded();
  }

  public static Instant expiry(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  public static boolean isValidAt(X509Certificate certificate, Instant now) {
    return !now.isAfter(expiry(certificate))
        && !now.isBefore(certificate.getNotBefore().toInstant());
  }

  public static boolean isSelfIssued(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
  }

  /** Whether {@code ca} has signed {@code below}, for another key than its own. */
  public static boolean hasCertified(X509Certificate ca, X509Certificate below) {
    if (!ca.getSubjectX500Principal().equals(below.getIssuerX500Principal())
        || ca.getPublicKey().equals(below.getPublicKey())) {
      return false;
    }
    try {
      below.verify(ca.getPublicKey());
      return true;
    } catch (GeneralSecurityException another) {
      return false;
    }
  }

  /** Whether it vouches for others once it is trusted. Version 1 has no way to say otherwise. */
  public static boolean isCa(X509Certificate certificate) {
    boolean[] usage = certificate.getKeyUsage();
    return certificate.getVersion() < 3
        || (certificate.getBasicConstraints() >= 0 && (usage == null || usage[KEY_CERT_SIGN]));
  }

  /**
   * Refuses a key that the enclaves cannot use, or find too weak. {@code whose} starts the text.
   */
  public static void requireSupported(PublicKey key, String whose) throws BadInputException {
    Object curve =
        SubjectPublicKeyInfo.getInstance(key.getEncoded()).getAlgorithm().getParameters();
    BigInteger modulus = key instanceof RSAPublicKey rsa ? rsa.getModulus() : BigInteger.ZERO;
    int bits = modulus.bitLength();
    if (key instanceof ECPublicKey
        ? !P256_P384_P521.contains(String.valueOf(curve))
        : bits < RSA_BITS_MIN || bits > RSA_BITS_MAX) {
      throw new BadInputException(
          "%s has a key of %s, and needs a key of RSA-2048 or more (up to %d bits), P-256, P-384 or P-521."
              .formatted(whose, bits > 0 ? "RSA-" + bits : describe(key, curve), RSA_BITS_MAX));
    }
  }

  private static String describe(PublicKey key, Object curve) {
    if (key instanceof EdECPublicKey edwards) {
      return edwards.getParams().getName();
    }
    return key instanceof ECPublicKey ? "the curve " + curve : key.getAlgorithm();
  }

  /** Has the enclaves' own code read a certificate, so that no replica is the first to try. */
  public static void requireReadable(byte[] der, String whose) throws IOException {
    try {
      Cipher.requireReadable(ThisBuild.images(), der);
    } catch (Refusal refusal) {
      throw new BadInputException(
          whose + " is of no use to an enclave: " + refusal.error().text() + ".", refusal);
    }
  }
}
