package org.securekeeper.owner.internal.members;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.SubjectAltPublicKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Mailbox;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The public part of a member or of a key service: a self-signed certificate with a name, a key
 * that signs, and a second key to which shares are encrypted.
 */
public record Card(String name, X509Certificate certificate) {
  /** ASCII, so that no name looks like another, and fit to be part of a file's name. */
  public static final String NAME = "[A-Za-z0-9][A-Za-z0-9._@-]{0,63}";

  private static final int FILE_SIZE_MAX = 64 << 10;

  static Card create(String name, KeyPair signing, byte[] mailbox)
      throws IOException, GeneralSecurityException {
    var second = new SubjectAltPublicKeyInfo(new SubjectPublicKeyInfo(x25519(), mailbox));
    var extension = Extension.create(Extension.subjectAltPublicKeyInfo, false, second);
    return new Card(name, Authority.ofOneself(name, signing, extension));
  }

  public static void requireName(String name) throws BadInputException {
    if (!name.matches(NAME)) {
      throw new BadInputException(
          "A name needs 1 to 64 ASCII letters, digits or ._@-, with a letter or digit first.");
    }
  }

  /** From a member.pem or service.pem. */
  public static Card read(Path file) throws IOException, GeneralSecurityException {
    if (Files.isDirectory(file) || Files.size(file) > FILE_SIZE_MAX) {
      throw new BadInputException(
          file + " is a folder, or too large. Name the .pem file that 'new' has written.");
    }
    List<X509Certificate> found = Pem.certificates(file);
    if (found.size() > 1) {
      throw new BadInputException(file + " holds several certificates. Give each its own file.");
    }
    return of(found.get(0), file);
  }

  public static List<Card> readAll(List<Path> files) throws IOException, GeneralSecurityException {
    List<Card> all = new ArrayList<>();
    for (Path file : files) {
      all.add(read(file));
    }
    return all;
  }

  /** A failure names {@code source}. */
  public static Card of(X509Certificate certificate, Object source) throws BadInputException {
    String subject = certificate.getSubjectX500Principal().getName();
    try {
      certificate.verify(P256.decode(P256.encode(certificate.getPublicKey())));
      if (subject.matches("CN=" + NAME) && mailboxIn(certificate).length == Mailbox.KEY_SIZE) {
        return new Card(subject.substring("CN=".length()), certificate);
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new BadInputException(notOurs(source), e);
    }
    throw new BadInputException(notOurs(source));
  }

  private static String notOurs(Object source) {
    return source
        + " is not a certificate that 'member new' or 'service new' has made, or has been edited.";
  }

  private static AlgorithmIdentifier x25519() {
    return new AlgorithmIdentifier(EdECObjectIdentifiers.id_X25519);
  }

  private static byte[] mailboxIn(X509Certificate certificate) throws GeneralSecurityException {
    var second =
        SubjectAltPublicKeyInfo.fromExtensions(
            new JcaX509CertificateHolder(certificate).getExtensions());
    return second == null || !second.getAlgorithm().equals(x25519())
        ? new byte[0]
        : second.getSubjectAltPublicKey().getBytes();
  }

  /** The public key to which shares are encrypted. */
  public byte[] mailbox() throws GeneralSecurityException {
    return mailboxIn(certificate);
  }

  public PublicKey key() {
    return certificate.getPublicKey();
  }

  public byte[] encoded() {
    try {
      return certificate.getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("a certificate that was parsed has its bytes", e);
    }
  }

  /** What people compare. */
  public String fingerprint() {
    return "sha256:" + Sha256.hex(encoded());
  }

  @Override
  public String toString() {
    return name;
  }
}
