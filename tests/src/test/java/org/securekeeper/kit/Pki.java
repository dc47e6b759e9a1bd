package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.securekeeper.owner.Pem;

/** A key and its chain of certificates, made at test time. */
public record Pki(KeyPair keys, List<X509Certificate> chain) {
  /** How a certificate differs from a good client's. Days count from now. */
  public record Terms(String keyType, int fromDay, int toDay, KeyPurposeId usage) {
    public static final Terms CA = new Terms("secp256r1", -30, 30, null);
    public static final Terms CLIENT = new Terms("secp256r1", -1, 1, KeyPurposeId.id_kp_clientAuth);
    public static final Terms SERVER = new Terms("secp256r1", -1, 1, KeyPurposeId.id_kp_serverAuth);

    public Terms key(String type) {
      return new Terms(type, fromDay, toDay, usage);
    }

    public Terms days(int from, int to) {
      return new Terms(keyType, from, to, usage);
    }
  }

  public static Pki root(String subject, Terms terms) throws Exception {
    return new Pki(null, List.of()).issue(subject, terms);
  }

  /** {@code type} is a curve such as secp256r1, RSA- and a size, or the JDK's name for another. */
  public static KeyPair newKeys(String type) throws Exception {
    boolean curve = type.startsWith("secp");
    boolean sized = type.startsWith("RSA-");
    KeyPairGenerator generator = KeyPairGenerator.getInstance(curve ? "EC" : sized ? "RSA" : type);
    if (curve) {
      generator.initialize(new ECGenParameterSpec(type));
    } else if (sized) {
      generator.initialize(Integer.parseInt(type.substring(4)));
    }
    return generator.generateKeyPair();
  }

  public Pki issue(String subject, Terms terms) throws Exception {
    KeyPair pair = newKeys(terms.keyType());
    var builder =
        new JcaX509v3CertificateBuilder(
                keys == null ? new X500Principal(subject) : chain.get(0).getSubjectX500Principal(),
                BigInteger.valueOf(System.nanoTime())
                    .abs()
                    .setBit(71), // so DER puts a zero in front
                Date.from(Instant.now().plus(Duration.ofDays(terms.fromDay()))),
                Date.from(Instant.now().plus(Duration.ofDays(terms.toDay()))),
                new X500Principal(subject),
                pair.getPublic())
            .addExtension(
                Extension.basicConstraints, true, new BasicConstraints(terms.usage() == null));
    if (terms.usage() != null) {
      GeneralName[] names = {
        new GeneralName(GeneralName.dNSName, "localhost"),
        new GeneralName(GeneralName.iPAddress, "127.0.0.1")
      };
      builder.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(terms.usage()));
      builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
    }
    var signer = (keys == null ? pair : keys).getPrivate();
    String algorithm = signer.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA";
    List<X509Certificate> issued = new ArrayList<>(chain);
    issued.add(
        0,
        Pem.certificate(
            builder.build(new JcaContentSignerBuilder(algorithm).build(signer)).getEncoded()));
    return new Pki(pair, issued);
  }

  public String certificatesPem() throws Exception {
    StringBuilder text = new StringBuilder();
    for (X509Certificate certificate : chain) {
      text.append(new String(Pem.encode("CERTIFICATE", certificate.getEncoded()), UTF_8));
    }
    return text.toString();
  }

  /** Writes cert.pem and key.pem. */
  public Path writeTo(Path folder) throws Exception {
    Files.createDirectories(folder);
    Files.writeString(folder.resolve("cert.pem"), certificatesPem());
    Files.write(
        folder.resolve("key.pem"), Pem.encode("PRIVATE KEY", keys.getPrivate().getEncoded()));
    return folder;
  }

  /** Writes a client folder that trusts {@code serverCa}. */
  public Credentials credentials(Path folder, Path serverCa) throws Exception {
    Files.copy(serverCa, writeTo(folder).resolve("ca.pem"));
    return new Credentials(folder);
  }
}
