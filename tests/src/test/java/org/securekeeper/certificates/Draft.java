package org.securekeeper.certificates;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.Provider;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509v1CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.securekeeper.owner.Pem;

/** A certificate that is still being shaped. It starts as an ordinary one. */
final class Draft {
  private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();

  final List<RDN> name = new ArrayList<>();
  final Map<ASN1ObjectIdentifier, Extension> extensions = new LinkedHashMap<>();
  String keyType = "secp256r1";
  String hash = "SHA256";
  boolean signedWithPss;
  boolean version1;
  int fromDay = -5;
  int toDay = 5;
  BigInteger serial = BigInteger.TEN;

  /** How it spells its issuer, if not as the issuer does. */
  X500Name issuerName;

  KeyPair keys;

  Draft(String commonName, boolean ca) {
    name.add(new RDN(BCStyle.CN, new DERUTF8String(commonName)));
    with(Extension.basicConstraints, true, new BasicConstraints(ca));
  }

  Draft with(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {
    try {
      extensions.put(id, Extension.create(id, critical, value));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void days(int from, int to) {
    fromDay = from;
    toDay = to;
  }

  X500Name subject() {
    return new X500Name(name.toArray(RDN[]::new));
  }

  X509Certificate signedBy(Draft issuer) throws Exception {
    return signedBy(issuer, fromDay, toDay);
  }

  X509Certificate signedBy(Draft issuer, int from, int to) throws Exception {
    X500Name by = issuerName != null ? issuerName : issuer.subject();
    if (version1 && !name.isEmpty()) {
      return Pem.certificate(
          new JcaX509v1CertificateBuilder(
                  by, serial, day(from), day(to), subject(), keys.getPublic())
              .build(signer(issuer))
              .getEncoded());
    }
    var builder =
        new JcaX509v3CertificateBuilder(
            by, serial, day(from), day(to), subject(), keys.getPublic());
    for (Extension extension : extensions.values()) {
      builder.addExtension(extension);
    }
    return Pem.certificate(builder.build(signer(issuer)).getEncoded());
  }

  private static Date day(int day) {
    return Date.from(Instant.now().plus(Duration.ofDays(day)));
  }

  private ContentSigner signer(Draft issuer) throws Exception {
    String type = issuer.keyType;
    boolean rsa = type.startsWith("RSA");
    String digest = hash.equals("MD5") && !rsa ? "SHA1" : hash;
    boolean pss = type.startsWith("RSASSA") || (rsa && signedWithPss);
    String algorithm =
        pss
            ? (digest.equals("MD5") ? "SHA1" : digest) + "withRSAandMGF1"
            : type.startsWith("Ed") ? type : digest + (rsa ? "withRSA" : "withECDSA");
    var builder = new JcaContentSignerBuilder(algorithm);
    return (pss ? builder.setProvider(BOUNCY_CASTLE) : builder).build(issuer.keys.getPrivate());
  }
}
