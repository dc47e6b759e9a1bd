package org.securekeeper.owner.internal.witness;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Cipher;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * Encrypts orders and reports under the key that the owner shares with one witness. Each message
 * starts with a random salt. A report's key also takes in its order, so no old report passes.
 */
record OwnerChannel(byte[] key) {
  private static final int SALT_SIZE = 32;
  private static final int TAG_SIZE = 16;

  /** Leaves out the key. */
  @Override
  public String toString() {
    return "a channel to a witness";
  }

  /** {@code answered} is the sealed order that this reports on, and empty for an order. */
  byte[] seal(byte[] plain, byte[] answered) throws MachineException {
    byte[] salt = Crypto.random(SALT_SIZE);
    try {
      return new WireWriter()
          .bytes(salt)
          .bytes(cipher(Cipher.ENCRYPT_MODE, salt, answered, plain))
          .toBytes();
    } catch (GeneralSecurityException e) {
      throw new MachineException("Cannot encrypt: " + e.getMessage(), e);
    }
  }

  /** Empty unless the other end has sealed it. */
  Optional<WireReader> open(byte[] sealed, byte[] answered) {
    if (sealed.length < SALT_SIZE + TAG_SIZE) {
      return Optional.empty();
    }
    byte[] text = Arrays.copyOfRange(sealed, SALT_SIZE, sealed.length);
    try {
      return Optional.of(
          new WireReader(
              cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(sealed, SALT_SIZE), answered, text)));
    } catch (GeneralSecurityException forged) {
      return Optional.empty();
    }
  }

  private byte[] cipher(int mode, byte[] salt, byte[] answered, byte[] input)
      throws GeneralSecurityException {
    String purpose = "SecureKeeper v1 witness " + Sha256.hex(answered);
    return Crypto.cipherOnce(
        mode, Crypto.derive(key, salt, purpose, Format.KEY_SIZE), purpose, input);
  }
}
