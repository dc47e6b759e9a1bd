package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;

/**
 * The CA that certifies enclaves, and that clients trust.
 *
 * @param certificate in DER
 * @param wrappedKey empty for the first CA, whose key is among the secrets. A later CA has its key
 *     here, encrypted under the root secret, because the secrets are never rewritten.
 */
public record ServerCa(byte[] certificate, byte[] wrappedKey) {
  private static final String PURPOSE = "SecureKeeper v1 server CA";

  /** A CA to replace the present one, so that clients can stop trusting leaked TLS keys. */
  public static ServerCa later(byte[] deployment, Secrets secrets)
      throws IOException, GeneralSecurityException {
    Authority made = Authority.create(Authority.Kind.SERVER, deployment);
    byte[] certificate = made.certificate().getEncoded();
    byte[] key = wrappingKey(certificate, deployment, secrets);
    return new ServerCa(
        certificate, Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, made.key().getEncoded()));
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
