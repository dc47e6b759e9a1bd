package org.securekeeper.owner.internal.folder;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import javax.crypto.Cipher;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * The owner's state, encrypted for a replica's host to keep. Only a copy of the owner's folder can
 * write or read one, so it proves what another copy has done. A host can withhold it, or show an
 * old one.
 */
public final class Deposit {
  private static final int VERSION = 1;
  private static final int SALT_SIZE = 32;
  private static final int TAG_SIZE = 16;
  private static final String PURPOSE = "SecureKeeper v1 deposit";
  private static final String NAME = "A replica's deposit";

  private Deposit() {}

  public static byte[] of(OwnerState state, StorageKeys keys)
      throws IOException, GeneralSecurityException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(
          WireWriter.join(List.of(JournalFile.encode(state.journal()), StateFile.encode(state))));
    }
    byte[] salt = Crypto.random(SALT_SIZE);
    return new WireWriter()
        .u32(VERSION)
        .bytes(salt)
        .bytes(
            Crypto.cipherOnce(
                Cipher.ENCRYPT_MODE, keys.deposit(salt), PURPOSE, packed.toByteArray()))
        .toBytes();
  }

  /**
   * The state in it, if it is this deployment's and whole. Nothing is unpacked before that is
   * known.
   *
   * @throws IOException if it is, and has a format that needs a newer release
   */
  public static Optional<OwnerState> open(byte[] deposit, StorageKeys keys) throws IOException {
    byte[] packed;
    try {
      WireReader reader = new WireReader(deposit);
      if (deposit.length < Integer.BYTES + SALT_SIZE + TAG_SIZE || reader.u32() != VERSION) {
        return Optional.empty();
      }
      byte[] key = keys.deposit(reader.bytes(SALT_SIZE));
      packed = Crypto.cipherOnce(Cipher.DECRYPT_MODE, key, PURPOSE, reader.rest());
    } catch (GeneralSecurityException notOurs) {
      return Optional.empty();
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
      WireReader files = new WireReader(in.readAllBytes());
      Journal journal = JournalFile.decode(files.sized(), NAME);
      return Optional.of(StateFile.decode(files.sized(), NAME, journal));
    }
  }
}
