package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.ServerChain;

/**
 * The CA that certifies enclaves, and that clients trust.
 *
 * @param certificate self-signed, in DER
 * @param wrappedKey empty for the first CA, whose key is among the secrets. A later CA has its key
 *     here, encrypted under the root secret, because the secrets are never rewritten.
 * @param chain a {@link ServerChain} in DER; empty unless a company's CA has signed this one
 */
public record ServerCa(byte[] certificate, byte[] wrappedKey, List<byte[]> chain) {
  private static final String PURPOSE = "SecureKeeper v1 server CA";

  public ServerCa {
    chain = List.copyOf(chain);
  }

  /** With no chain. */
  public ServerCa(byte[] certificate, byte[] wrappedKey) {
    this(certificate, wrappedKey, List.of());
  }

  /** A CA to replace the present one, so that clients can stop trusting leaked TLS keys. */
  public static ServerCa later(byte[] deployment, Secrets secrets)
      throws IOException, GeneralSecurityException {
    return of(Authority.create(Authority.Kind.SERVER, deployment), deployment, secrets);
  }

  /** Keeps the key of {@code made}, whose certificate no other has had. */
  public static ServerCa of(Authority made, byte[] deployment, Secrets secrets)
      throws GeneralSecurityException {
    byte[] certificate = made.certificate().getEncoded();
    byte[] key = wrappingKey(certificate, deployment, secrets);
    return new ServerCa(
        certificate, Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, made.key().getEncoded()));
  }

  public ServerCa withChain(List<byte[]> next) {
    return new ServerCa(certificate, wrappedKey, next);
  }

  public Optional<ServerChain> signed() throws GeneralSecurityException {
    return chain.isEmpty()
        ? Optional.empty()
        : Optional.of(new ServerChain(Certificates.decode(chain)));
  }

  /** The CA with its key, ready to sign. */
  public Authority open(byte[] deployment, Secrets secrets) throws GeneralSecurityException {
    byte[] key =
        wrappedKey.length == 0
            ? secrets.serverCaKey()
            : Crypto.cipherOnce(
                Cipher.DECRYPT_MODE,
                wrappingKey(certificate, deployment, secrets),
                PURPOSE,
                wrappedKey);
    return Authority.of(certificate, key);
  }

  private static byte[] wrappingKey(byte[] certificate, byte[] deployment, Secrets secrets) {
    return new StorageKeys(secrets, deployment).serverCaWrapping(certificate);
  }
}
