package org.securekeeper.owner.internal.crypto;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.securekeeper.attest.RaTls;
import org.securekeeper.owner.Pem;

/** A certificate authority of the owner's. One certifies only enclaves, the other only clients. */
public record Authority(X509Certificate certificate, PrivateKey key) {
  /** Whom a CA certifies. */
  public enum Kind {
    SERVER,
    CLIENT;

    ExtendedKeyUsage usage() {
      return new ExtendedKeyUsage(
          this == SERVER ? KeyPurposeId.id_kp_serverAuth : KeyPurposeId.id_kp_clientAuth);
    }
  }

  /** How far behind the owner's clock another's may be. */
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  private static final Duration CA_LIFETIME = Duration.ofDays(30 * 365);

  /** A CA is made once, with no replica to check the clock by, so it allows for a wrong year. */
  private static final Duration CA_BACKDATING = Duration.ofDays(2 * 365);

  /** Leaves out the key, whose numbers some providers print. */
  @Override
  public String toString() {
    return certificate.getSubjectX500Principal().getName();
  }

  /** From a certificate in DER and a key in PKCS#8. */
  public static Authority of(byte[] certificate, byte[] key) throws GeneralSecurityException {
    return new Authority(Pem.certificate(certificate), Pem.privateKey(key));
  }

  public static Authority create(Kind kind, byte[] deployment)
      throws IOException, GeneralSecurityException {
    KeyPair pair = Crypto.newP256();
    X500Name name =
        commonName(
            "SecureKeeper %s CA %s"
                .formatted(
                    kind == Kind.SERVER ? "server" : "client",
                    HexFormat.of().formatHex(deployment, 0, 4)));
    var builder =
        start(
                name,
                name,
                pair.getPublic(),
                kind,
                Instant.now().minus(CA_BACKDATING),
                CA_LIFETIME.plus(CA_BACKDATING))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
    return new Authority(sign(builder, pair.getPrivate()), pair.getPrivate());
  }

  /** {@code evidence} is the value of the RA-TLS extension. */
  public X509Certificate certifyEnclave(
      PublicKey enclave, Collection<String> hosts, byte[] evidence, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    GeneralName[] names = hosts.stream().map(Authority::hostName).toArray(GeneralName[]::new);
    return sign(
        leaf("SecureKeeper enclave", enclave, Kind.SERVER, now, lifetime)
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
            .addExtension(new ASN1ObjectIdentifier(RaTls.OID), false, evidence),
        key);
  }

  public X509Certificate certifyClient(String name, PublicKey client, Duration lifetime)
      throws IOException, GeneralSecurityException {
    return sign(leaf(name, client, Kind.CLIENT, Instant.now(), lifetime), key);
  }

  private X509v3CertificateBuilder leaf(
      String name, PublicKey subject, Kind kind, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    X500Name issuer = new JcaX509CertificateHolder(certificate).getSubject();
    return start(issuer, commonName(name), subject, kind, now, lifetime)
        .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(certificate));
  }

  private static X509v3CertificateBuilder start(
      X500Name issuer, X500Name subject, PublicKey key, Kind kind, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(1, Crypto.random(16)),
            Date.from(now.minus(CLOCK_SKEW)),
            Date.from(now.plus(lifetime)),
            subject,
            key)
        .addExtension(Extension.extendedKeyUsage, false, kind.usage())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
  }

  private static X500Name commonName(String name) {
    return new X500NameBuilder().addRDN(BCStyle.CN, new DERUTF8String(name)).build();
  }

  private static X509Certificate sign(X509v3CertificateBuilder builder, PrivateKey key)
      throws IOException, GeneralSecurityException {
    String algorithm = key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA";
    try {
      return Pem.certificate(
          builder.build(new JcaContentSignerBuilder(algorithm).build(key)).getEncoded());
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException("cannot sign with the CA's key", e);
    }
  }

  private static GeneralName hostName(String host) {
    byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
    return address != null
        ? new GeneralName(GeneralName.iPAddress, new DEROctetString(address))
        : new GeneralName(GeneralName.dNSName, host);
  }
}
