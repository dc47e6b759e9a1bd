package org.securekeeper.attest;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes P-256 keys, certificates and revocation lists for tests. */
public final class TestCertificates {
  /** A certificate is valid for this long before and after it is made. */
  public static final Duration LIFETIME = Duration.ofDays(365);

  private TestCertificates() {}

  /** A key pair and its certificate. */
  public record Holder(KeyPair keys, X509Certificate certificate) {
    /** Certifies {@code subjectKeys}. */
    public Holder issue(String name, KeyPair subjectKeys, boolean ca, Extension... extensions) {
      return certify(
          certificate.getSubjectX500Principal(), keys, name, subjectKeys, ca, extensions);
    }

    /** Returns this CA's revocation list in DER. */
    byte[] crl(Validity validity, List<X509Certificate> revoked, Extension... extensions) {
      Date issued = Date.from(validity.issued());
      X509v2CRLBuilder list = new JcaX509v2CRLBuilder(certificate, issued);
      list.setNextUpdate(Date.from(validity.nextUpdate()));
      revoked.forEach(
          entry -> list.addCRLEntry(entry.getSerialNumber(), issued, CRLReason.keyCompromise));
      try {
        list.addExtension(Extension.cRLNumber, false, new CRLNumber(BigInteger.ONE));
        for (Extension extension : extensions) {
          list.addExtension(extension);
        }
        return list.build(signer(keys)).getEncoded();
      } catch (IOException | OperatorCreationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Makes a self-signed CA. */
  public static Holder root(String name, Extension... extensions) {
    KeyPair keys = keyPair();
    return certify(new X500Principal("CN=" + name), keys, name, keys, true, extensions);
  }

  /** Makes a P-256 key pair. */
  public static KeyPair keyPair() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes a non-critical extension with a raw value. */
  public static Extension extension(String oid, byte[] value) {
    return new Extension(new ASN1ObjectIdentifier(oid), false, value);
  }

  /** Returns the holders' certificates in PEM. */
  public static String pem(Holder... chain) {
    StringBuilder text = new StringBuilder();
    for (Holder holder : chain) {
      try {
        text.append(pem("CERTIFICATE", holder.certificate().getEncoded()));
      } catch (CertificateException e) {
        throw new IllegalStateException(e);
      }
    }
    return text.toString();
  }

  /** Returns one PEM block. */
  public static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  /** Returns an ECDSA signature as r then s. */
  static byte[] sign(KeyPair keys, byte[] message) {
    try {
      Signature signature = Signature.getInstance("SHA256withECDSAinP1363Format");
      signature.initSign(keys.getPrivate());
      signature.update(message);
      return signature.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Holder certify(
      X500Principal issuer,
      KeyPair issuerKeys,
      String name,
      KeyPair keys,
      boolean ca,
      Extension... extensions) {
    Instant now = Instant.now();
    BigInteger serial =
        new BigInteger(1, Arrays.copyOf(Bytes.sha256(keys.getPublic().getEncoded()), 16));
    X509v3CertificateBuilder builder =
        new JcaX509v3CertificateBuilder(
            X500Name.getInstance(issuer.getEncoded()),
            serial,
            Date.from(now.minus(LIFETIME)),
            Date.from(now.plus(LIFETIME)),
            X500Name.getInstance(new X500Principal("CN=" + name).getEncoded()),
            keys.getPublic());
    try {
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(ca));
      builder.addExtension(
          Extension.keyUsage,
          true,
          new KeyUsage(ca ? KeyUsage.keyCertSign | KeyUsage.cRLSign : KeyUsage.digitalSignature));
      for (Extension extension : extensions) {
        builder.addExtension(extension);
      }
      return new Holder(
          keys,
          new JcaX509CertificateConverter().getCertificate(builder.build(signer(issuerKeys))));
    } catch (IOException | OperatorCreationException | CertificateException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ContentSigner signer(KeyPair keys) throws OperatorCreationException {
    return new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate());
  }
}
