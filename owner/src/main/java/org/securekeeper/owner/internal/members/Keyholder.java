package org.securekeeper.owner.internal.members;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.Mailbox;
import org.securekeeper.owner.internal.files.PassphraseFile;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The folder of a member or of a key service, with its private keys. */
public final class Keyholder {
  /** Whose folder it is. */
  public enum Role {
    MEMBER,
    SERVICE;

    public Path cardIn(Path folder) {
      return folder.resolve(this + ".pem");
    }

    private PassphraseFile<Keys> keysIn(Path folder) {
      return new PassphraseFile<>(
          folder.resolve("key.json"), "SecureKeeper v1 " + this, Keys.class);
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Gives the passphrase of the one with that name. It is asked only if the keys are needed. */
  public interface Asker {
    String passphraseOf(String name) throws IOException;
  }

  private record Keys(byte[] signingKey, byte[] mailboxKey) {}

  private final Path folder;
  private final Role role;
  private final Card card;
  private final Asker asker;
  private @Nullable Keys keys;

  private Keyholder(Path folder, Role role, Card card, Asker asker) {
    this.folder = folder;
    this.role = role;
    this.card = card;
    this.asker = asker;
  }

  /** Makes the folder, whole or not at all. */
  public static Card create(Path folder, Role role, String name, @Nullable String passphrase)
      throws IOException, GeneralSecurityException {
    Card.requireName(name);
    KeyPair signing = Crypto.newP256();
    Keys keys = new Keys(signing.getPrivate().getEncoded(), Mailbox.newKey());
    Card card = Card.create(name, signing, Mailbox.publicHalf(keys.mailboxKey));
    SafeFiles.createFolder(
        folder,
        temporary -> {
          try {
            role.keysIn(temporary).write(keys, passphrase);
          } catch (GeneralSecurityException e) {
            throw new MachineException("Cannot encrypt the keys: " + e.getMessage(), e);
          }
          SafeFiles.write(role.cardIn(temporary), Pem.encode("CERTIFICATE", card.encoded()));
        });
    return card;
  }

  public static Keyholder open(Path folder, Role role, Asker asker)
      throws IOException, GeneralSecurityException {
    if (!Files.exists(role.cardIn(folder))) {
      throw new BadInputException(
          "%s is not a %s's folder. 'securekeeper %2$s new' makes one.".formatted(folder, role));
    }
    return new Keyholder(folder, role, Card.read(role.cardIn(folder)), asker);
  }

  public Path folder() {
    return folder;
  }

  public Card card() {
    return card;
  }

  public String name() {
    return card.name();
  }

  public PrivateKey signingKey() throws IOException, GeneralSecurityException {
    return Pem.privateKey(keys().signingKey);
  }

  public Signed.Signer signerFor(String deployment) throws IOException, GeneralSecurityException {
    return new Signed.Signer(deployment, name(), signingKey());
  }

  /** Empty unless the box is whole, and was encrypted to this card for that purpose. */
  public Optional<byte[]> decrypt(String purpose, byte[] box)
      throws IOException, GeneralSecurityException {
    return Mailbox.open(keys().mailboxKey, purpose, box);
  }

  /** Stores the keys under another passphrase, or under none. */
  public void protect(@Nullable String passphrase) throws IOException, GeneralSecurityException {
    role.keysIn(folder).write(keys(), passphrase);
  }

  private Keys keys() throws IOException, GeneralSecurityException {
    if (keys == null) {
      PassphraseFile<Keys> file = role.keysIn(folder);
      Keys read = file.read(() -> asker.passphraseOf(name()));
      if (!Arrays.equals(Mailbox.publicHalf(read.mailboxKey), card.mailbox())) {
        throw new BadInputException(
            file.file() + " has not the keys of " + role.cardIn(folder) + ".");
      }
      keys = read;
    }
    return keys;
  }
}
