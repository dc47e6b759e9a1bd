package org.securekeeper.owner.internal.crypto;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.Arrays;
import javax.crypto.Cipher;
import org.securekeeper.attest.P256;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * Encrypts to the owner's public key, so that a secret can be stored without the passphrase and
 * read only with it. That key also signs: a folder has no other that is public.
 */
public final class OwnerBox {
  private static final String PURPOSE = "SecureKeeper v1 setting";
  private static final int POINT_SIZE = 65;

  private OwnerBox() {}

  /** {@code owners} ends in the owner's P-256 point. */
  public static byte[] seal(byte[] owners, byte[] secret) throws GeneralSecurityException {
    KeyPair sender = Crypto.newP256();
    byte[] senderPoint = P256.encode(sender.getPublic());
    byte[] key = key(sender.getPrivate(), Crypto.keyOf(owners), senderPoint);
    return new WireWriter()
        .bytes(senderPoint)
        .bytes(Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, secret))
        .toBytes();
  }

  public static byte[] open(PrivateKey owner, byte[] box) throws GeneralSecurityException {
    byte[] senderPoint = Arrays.copyOf(box, POINT_SIZE);
    return Crypto.cipherOnce(
        Cipher.DECRYPT_MODE,
        key(owner, P256.decode(senderPoint), senderPoint),
        PURPOSE,
        Arrays.copyOfRange(box, POINT_SIZE, box.length));
  }

  private static byte[] key(PrivateKey own, PublicKey other, byte[] senderPoint)
      throws GeneralSecurityException {
    return Crypto.derive(Crypto.agree("ECDH", own, other), senderPoint, PURPOSE, Format.KEY_SIZE);
  }
}
