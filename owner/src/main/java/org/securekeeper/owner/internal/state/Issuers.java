package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.ClientCas;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The keys of client CAs that a folder holds. The first is among its secrets. Those are never
 * rewritten, so each later key is in the state, encrypted under the root secret.
 */
public record Issuers(OwnerState state, Secrets secrets) {
  private static final String PURPOSE = "SecureKeeper v1 client CA";
  private static final int SALT_SIZE = 32;

  /** The state in which {@code key} signs new clients' certificates. */
  public OwnerState preferring(PrivateKey key) throws GeneralSecurityException {
    byte[] salt = Crypto.random(SALT_SIZE);
    byte[] box = Crypto.cipherOnce(Cipher.ENCRYPT_MODE, wrapping(salt), PURPOSE, key.getEncoded());
    byte[] wrapped = new WireWriter().bytes(salt).bytes(box).toBytes();
    return state.withPki(state.charter().pki().withIssuerKey(wrapped));
  }

  /** The CA of the newest key for which clients would be accepted. */
  public Authority present(Instant now) throws IOException, GeneralSecurityException {
    List<PrivateKey> keys = keys();
    List<X509Certificate> usable = new Anchors(state).usable(now);
    for (PrivateKey key : keys) {
      for (X509Certificate ca : usable) {
        if (ClientCas.isKeyOf(ca, key)) {
          return new Authority(ca, key);
        }
      }
    }
    throw new BadInputException(
        keys.isEmpty()
            ? "This folder has no key of the client CA. Have your own CA issue the certificate."
            : "The client CA whose key this folder has is removed, revoked or not valid now. Run 'client-ca add' with --key or --new.");
  }

  public boolean hasKeyOf(X509Certificate ca) throws IOException, GeneralSecurityException {
    for (PrivateKey key : keys()) {
      if (ClientCas.isKeyOf(ca, key)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether this folder has made every client CA that it trusts, so that nobody else can certify a
   * client. Having a CA's key is not enough, since a company that lends its key also keeps it.
   */
  public boolean areAllOwn() throws IOException, GeneralSecurityException {
    for (X509Certificate ca : new Anchors(state).all()) {
      if (!Authority.looksCreated(ca) || !hasKeyOf(ca)) {
        return false;
      }
    }
    return true;
  }

  /** The newest comes first. */
  List<PrivateKey> keys() throws GeneralSecurityException {
    List<PrivateKey> keys = new ArrayList<>();
    if (secrets.clientCaKey() != null) {
      keys.add(Pem.privateKey(secrets.clientCaKey()));
    }
    for (byte[] wrapped : state.charter().pki().issuerKeys()) {
      byte[] key = wrapping(Arrays.copyOf(wrapped, SALT_SIZE));
      byte[] box = Arrays.copyOfRange(wrapped, SALT_SIZE, wrapped.length);
      keys.add(0, Pem.privateKey(Crypto.cipherOnce(Cipher.DECRYPT_MODE, key, PURPOSE, box)));
    }
    return keys;
  }

  private byte[] wrapping(byte[] salt) {
    return new StorageKeys(secrets, state.deployment()).clientCaWrapping(salt);
  }
}
