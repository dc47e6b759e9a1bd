package org.securekeeper.owner.internal.crypto;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.securekeeper.attest.RaTls;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.pki.Identity;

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

  /** The first bytes of {@code id} go into its name. */
  public static Authority create(Kind kind, byte[] id)
      throws IOException, GeneralSecurityException {
    KeyPair pair = Crypto.newP256();
    String name = namePrefix(kind) + HexFormat.of().formatHex(id, 0, 4);
    return selfSigned(kind, Identity.of(name).subject(), pair, keyId(pair.getPublic()));
  }

  /** Whether {@code ca} has the form that {@link #create} gives a client CA. */
  public static boolean looksCreated(X509Certificate ca) {
    return ca.getSubjectX500Principal().equals(ca.getIssuerX500Principal())
        && ca.getSubjectX500Principal()
            .getName()
            .matches("CN=" + namePrefix(Kind.CLIENT) + "[0-9a-f]{8}");
  }

  private static String namePrefix(Kind kind) {
    return "SecureKeeper %s CA ".formatted(kind == Kind.SERVER ? "server" : "client");
  }

  private static Authority selfSigned(Kind kind, X500Name name, KeyPair pair, byte[] keyId)
      throws IOException, GeneralSecurityException {
    var builder =
        start(
            name,
            name,
            pair.getPublic(),
            Instant.now().minus(CA_BACKDATING),
            CA_LIFETIME.plus(CA_BACKDATING));
    for (Extension extension : caExtensions(kind, keyId)) {
      builder.addExtension(extension);
    }
    return new Authority(sign(builder, pair.getPrivate()), pair.getPrivate());
  }

  private static Extension[] caExtensions(Kind kind, byte[] keyId) throws IOException {
    return new Extension[] {
      Extension.create(Extension.extendedKeyUsage, false, kind.usage()),
      Extension.create(Extension.subjectKeyIdentifier, false, new SubjectKeyIdentifier(keyId)),
      Extension.create(Extension.basicConstraints, true, new BasicConstraints(0)),
      Extension.create(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))
    };
  }

  /** A CSR in DER, with which a company's CA can sign this server CA under {@code subject}. */
  public byte[] request(X500Name subject) throws IOException, GeneralSecurityException {
    return new JcaPKCS10CertificationRequestBuilder(subject, certificate.getPublicKey())
        .addAttribute(
            PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
            new Extensions(caExtensions(Kind.SERVER, keyId(certificate))))
        .build(signer(key))
        .getEncoded();
  }

  public X500Name subject() throws GeneralSecurityException {
    return subject(certificate);
  }

  private static X500Name subject(X509Certificate of) throws GeneralSecurityException {
    return new JcaX509CertificateHolder(of).getSubject();
  }

  /**
   * Whether every client would take {@code other}, of the same key, as the issuer of its leaves.
   */
  public boolean isKnownAs(X509Certificate other) throws IOException, GeneralSecurityException {
    return Arrays.equals(subject().getEncoded(), subject(other).getEncoded())
        && Arrays.equals(keyId(certificate), keyId(other));
  }

  /** This server CA under a new certificate, so that it {@link #isKnownAs} {@code other}. */
  public Authority knownAs(X509Certificate other) throws IOException, GeneralSecurityException {
    KeyPair pair = new KeyPair(certificate.getPublicKey(), key);
    return selfSigned(Kind.SERVER, subject(other), pair, keyId(other));
  }

  /** {@code evidence} is the value of the RA-TLS extension. */
  public X509Certificate certifyEnclave(
      PublicKey enclave, Collection<String> hosts, byte[] evidence, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    Identity identity = Identity.of("SecureKeeper enclave").withHosts(hosts);
    return sign(
        leaf(identity, enclave, Kind.SERVER, now, lifetime)
            .addExtension(new ASN1ObjectIdentifier(RaTls.OID), false, evidence),
        key);
  }

  public X509Certificate certifyClient(Identity identity, PublicKey client, Duration lifetime)
      throws IOException, GeneralSecurityException {
    return certifyClient(identity, client, Instant.now().plus(lifetime));
  }

  public X509Certificate certifyClient(Identity identity, PublicKey client, Instant until)
      throws IOException, GeneralSecurityException {
    Instant now = Instant.now();
    return sign(leaf(identity, client, Kind.CLIENT, now, Duration.between(now, until)), key);
  }

  /** The certificate of a member or a key service. It is known by its bytes, and needs no CA. */
  public static X509Certificate ofOneself(String name, KeyPair pair, Extension extension)
      throws IOException, GeneralSecurityException {
    X500Name subject = Identity.of(name).subject();
    return sign(
        start(subject, subject, pair.getPublic(), Instant.now(), CA_LIFETIME)
            .addExtension(extension),
        pair.getPrivate());
  }

  /** It names its issuer's key, and not one certificate of that key, so that others fit too. */
  private X509v3CertificateBuilder leaf(
      Identity identity, PublicKey subjectKey, Kind kind, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    var builder =
        start(subject(), identity.subject(), subjectKey, now, lifetime)
            .addExtension(Extension.extendedKeyUsage, false, kind.usage())
            .addExtension(
                Extension.subjectKeyIdentifier, false, new SubjectKeyIdentifier(keyId(subjectKey)))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                new AuthorityKeyIdentifier(keyId(certificate)));
    if (!identity.names().isEmpty()) {
      boolean onlyName = identity.subject().getRDNs().length == 0;
      var names = new GeneralNames(identity.names().toArray(GeneralName[]::new));
      builder.addExtension(Extension.subjectAlternativeName, onlyName, names);
    }
    return builder;
  }

  private static X509v3CertificateBuilder start(
      X500Name issuer, X500Name subject, PublicKey key, Instant now, Duration lifetime) {
    return new JcaX509v3CertificateBuilder(
        issuer,
        new BigInteger(1, Crypto.random(16)),
        Date.from(now.minus(CLOCK_SKEW)),
        Date.from(now.plus(lifetime)),
        subject,
        key);
  }

  private static byte[] keyId(X509Certificate of) throws GeneralSecurityException {
    var stated =
        SubjectKeyIdentifier.fromExtensions(new JcaX509CertificateHolder(of).getExtensions());
    return stated == null ? keyId(of.getPublicKey()) : stated.getKeyIdentifier();
  }

  private static byte[] keyId(PublicKey of) throws GeneralSecurityException {
    return new JcaX509ExtensionUtils().createSubjectKeyIdentifier(of).getKeyIdentifier();
  }

  private static X509Certificate sign(X509v3CertificateBuilder builder, PrivateKey key)
      throws IOException, GeneralSecurityException {
    return Pem.certificate(builder.build(signer(key)).getEncoded());
  }

  private static ContentSigner signer(PrivateKey key) throws GeneralSecurityException {
    JcaContentSignerBuilder builder =
        switch (key.getAlgorithm()) {
          case "RSA" -> new JcaContentSignerBuilder("SHA256withRSA");
          case "RSASSA-PSS" ->
              new JcaContentSignerBuilder("SHA256withRSAandMGF1")
                  .setProvider(new BouncyCastleProvider());
          default -> new JcaContentSignerBuilder("SHA256withECDSA");
        };
    try {
      return builder.build(key);
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException("cannot sign with the CA's key", e);
    }
  }
}
