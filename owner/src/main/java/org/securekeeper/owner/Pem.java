package org.securekeeper.owner;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.cms.ContentInfo;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Certificates and private keys, in PEM files and in DER. */
public final class Pem {
  private Pem() {}

  public static byte[] encode(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(label, body).getBytes(US_ASCII);
  }

  public static List<X509Certificate> certificates(Path file)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (Object item : items(file)) {
      if (item instanceof X509CertificateHolder holder) {
        certificates.add(certificate(holder.getEncoded()));
      } else if (item instanceof X509TrustedCertificateBlock trusted) {
        certificates.add(certificate(trusted.getCertificateHolder().getEncoded()));
      } else if (item instanceof ContentInfo pkcs7) {
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(pkcs7.getEncoded()))
            .forEach(one -> certificates.add((X509Certificate) one));
      }
    }
    if (certificates.isEmpty()) {
      throw new BadInputException(file + " holds no certificate.");
    }
    return certificates;
  }

  /** The first certificate in the file that is not a CA's. */
  public static X509Certificate leaf(Path file) throws IOException, GeneralSecurityException {
    return certificates(file).stream()
        .filter(one -> one.getBasicConstraints() < 0)
        .findFirst()
        .orElseThrow(() -> new BadInputException(file + " holds only certificates of CAs."));
  }

  public static PrivateKey privateKey(Path file) throws IOException, GeneralSecurityException {
    for (Object item : items(file)) {
      if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item)
          instanceof PrivateKeyInfo key) {
        return privateKey(key.getEncoded());
      }
    }
    throw new BadInputException(file + " holds no private key, or an encrypted one.");
  }

  /** The certificates and keys in a file of PEM, DER, PKCS7, PKCS12 or JKS. */
  private static List<Object> items(Path file) throws IOException, GeneralSecurityException {
    byte[] bytes = Files.readAllBytes(file);
    boolean der = bytes.length > 1 && bytes[0] == 0x30 && bytes[1] < 0;
    boolean jks = bytes.length > 1 && bytes[0] == (byte) 0xfe && bytes[1] == (byte) 0xed;
    return der || jks ? KeyStores.items(file) : pemItems(bytes, file);
  }

  private static List<Object> pemItems(byte[] bytes, Path file) throws IOException {
    String text =
        TextFiles.decode(bytes, file.toString())
            .lines()
            .map(String::strip)
            .collect(Collectors.joining("\n", "", "\n"));
    List<Object> items = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(text))) {
      for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
        items.add(item);
      }
    } catch (IOException | IllegalStateException | IllegalArgumentException e) {
      throw new BadInputException(file + " has a PEM block that is damaged or cut short.", e);
    }
    return items;
  }

  public static X509Certificate certificate(byte[] der) throws GeneralSecurityException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
  }

  /** From PKCS#8. */
  public static PrivateKey privateKey(byte[] der) throws GeneralSecurityException {
    var algorithm = PrivateKeyInfo.getInstance(der).getPrivateKeyAlgorithm().getAlgorithm();
    boolean curve = algorithm.equals(X9ObjectIdentifiers.id_ecPublicKey); // JDK 17 lacks that alias
    return KeyFactory.getInstance(curve ? "EC" : algorithm.getId())
        .generatePrivate(new PKCS8EncodedKeySpec(der));
  }
}
