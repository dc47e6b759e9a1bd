package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A client's folder while the members decide on it. Until then it has only the client's key, which
 * never leaves it.
 */
public record PendingClient(Path out) {
  /**
   * What to propose. Unless the client has a key, this makes one, or takes that of an earlier try.
   */
  public Grant grantFor(ClientFolder.Order order) throws IOException, GeneralSecurityException {
    ClientFolder.requireName(order.name());
    PublicKey given = order.key();
    if (given != null) {
      SafeFiles.requireEmpty(out);
    } else if (key() == null) {
      byte[] made = Pem.encode("PRIVATE KEY", Crypto.newP256().getPrivate().getEncoded());
      SafeFiles.createFolder(
          out, folder -> SafeFiles.write(folder.resolve(ClientFolder.KEY), made));
    }
    byte[] key =
        given != null ? given.getEncoded() : Crypto.publicHalf(Objects.requireNonNull(key()));
    return new Grant(order.name(), order.identity(), key, Instant.now().plus(order.lifetime()));
  }

  /** Null unless the folder has a key and no certificate. */
  private @Nullable PrivateKey key() throws IOException, GeneralSecurityException {
    Path file = out.resolve(ClientFolder.KEY);
    return Files.exists(file) && !Files.exists(out.resolve(ClientFolder.CERTIFICATE))
        ? Pem.privateKey(file)
        : null;
  }

  /** The last that the charter has for that name, and for the folder's key if it has one. */
  public Grant find(CharterChain chain, String name) throws IOException, GeneralSecurityException {
    PrivateKey key = key();
    if (key == null) {
      SafeFiles.requireEmpty(out);
    }
    byte[] own = key == null ? null : Crypto.publicHalf(key);
    return Grant.allIn(chain.clauses()).stream()
        .filter(
            grant -> grant.name().equals(name) && (own == null || Arrays.equals(own, grant.key())))
        .reduce((earlier, later) -> later)
        .orElseThrow(
            () ->
                new BadInputException(
                    "Charter %d has no client %s%s. Has its proposal been applied?"
                        .formatted(
                            chain.number(), name, own == null ? "" : " with the key in " + out)));
  }

  /** {@code grant} must be one of the charter's that {@code state} is under. */
  public static ClientFolder.Issued certify(Grant grant, OwnerState state, Secrets secrets)
      throws IOException, GeneralSecurityException {
    if (grant.until().isBefore(Instant.now())) {
      throw new BadInputException(
          "The members allowed that client until " + grant.until() + ". Run 'client add' again.");
    }
    PublicKey key =
        new JcaPEMKeyConverter().getPublicKey(SubjectPublicKeyInfo.getInstance(grant.key()));
    ClientFolder.Issued issued =
        ClientFolder.certify(state, secrets, grant.identity(), key, grant.until());
    Certificates.requireReadable(issued.certificate(), "That certificate");
    return issued;
  }

  /** The certificate is written last, so a folder that has it is whole. */
  public X509Certificate complete(ClientFolder.Issued issued, OwnerState state)
      throws IOException, GeneralSecurityException {
    PrivateKey key = key();
    Map<String, byte[]> files = ClientFolder.filesOf(issued, key, state, out);
    if (key == null) {
      SafeFiles.createFolder(out, folder -> ClientFolder.write(files, folder));
    } else {
      ClientFolder.write(files, out);
    }
    return Pem.certificate(issued.certificate());
  }
}
