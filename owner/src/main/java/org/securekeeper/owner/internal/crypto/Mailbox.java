package org.securekeeper.owner.internal.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Optional;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.securekeeper.protocol.internal.WireWriter;

/** Encryption to a public key: HPKE (RFC 9180) with X25519, HKDF-SHA-256 and AES-256-GCM. */
public final class Mailbox {
  /** Of a private key, a public key, and the sender's key that starts each box. */
  public static final int KEY_SIZE = X25519.POINT_SIZE;

  private Mailbox() {}

  public static byte[] newKey() {
    return Crypto.random(KEY_SIZE);
  }

  public static byte[] publicHalf(byte[] key) {
    return new X25519PrivateKeyParameters(key).generatePublicKey().getEncoded();
  }

  /** It opens only for the same {@code purpose}. */
  public static byte[] seal(byte[] recipient, String purpose, byte[] secret)
      throws GeneralSecurityException {
    try {
      HPKE suite = suite();
      var sender = suite.setupBaseS(suite.deserializePublicKey(recipient), purpose.getBytes(UTF_8));
      return new WireWriter()
          .bytes(sender.getEncapsulation())
          .bytes(sender.seal(new byte[0], secret))
          .toBytes();
    } catch (InvalidCipherTextException | IllegalArgumentException | IllegalStateException e) {
      throw new GeneralSecurityException("Nothing can be encrypted to that public key.", e);
    }
  }

  /** Empty unless the box is whole, and is for this key and purpose. */
  public static Optional<byte[]> open(byte[] key, String purpose, byte[] box) {
    try {
      HPKE suite = suite();
      AsymmetricCipherKeyPair own = suite.deserializePrivateKey(key, publicHalf(key));
      return Optional.of(
          suite
              .setupBaseR(Arrays.copyOf(box, KEY_SIZE), own, purpose.getBytes(UTF_8))
              .open(new byte[0], Arrays.copyOfRange(box, KEY_SIZE, box.length)));
    } catch (InvalidCipherTextException | IllegalArgumentException | IllegalStateException e) {
      return Optional.empty();
    }
  }

  private static HPKE suite() {
    return new HPKE(
        HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM256);
  }
}
