package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.files.PassphraseFile;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The state of a folder with one owner, in owner.json and journal.json. */
final class SoleStore implements StateStore {
  static final String STATE = "owner.json";
  static final String JOURNAL = "journal.json";

  private final Path folder;
  private OwnerState state;

  SoleStore(Path folder) throws IOException {
    this.folder = folder;
    Path journal = folder.resolve(JOURNAL);
    Path file = folder.resolve(STATE);
    state =
        StateFile.decode(
            Files.readAllBytes(file),
            file,
            Files.exists(journal)
                ? JournalFile.decode(Files.readAllBytes(journal), journal)
                : Journal.NONE);
  }

  static PassphraseFile<Secrets> secretsIn(Path folder) {
    return new PassphraseFile<>(
        folder.resolve(Governance.SECRETS), "SecureKeeper v1 owner", Secrets.class);
  }

  /** Into a folder that nobody sees yet. */
  static void create(Path folder, OwnerState state, Secrets secrets, @Nullable String passphrase)
      throws IOException, GeneralSecurityException {
    secretsIn(folder).write(secrets, passphrase);
    SafeFiles.write(folder.resolve(JOURNAL), JournalFile.encode(state.journal()));
    SafeFiles.write(folder.resolve(STATE), StateFile.encode(state));
  }

  @Override
  public OwnerState state() {
    return state;
  }

  /**
   * The journal comes last. A crash before it leaves a serial unused, or a folder that has caught
   * up marked as behind, and both are safe.
   */
  @Override
  public void save(OwnerState next) throws IOException {
    SafeFiles.write(folder.resolve(STATE), StateFile.encode(next));
    byte[] journal = JournalFile.encode(next.journal());
    if (!Arrays.equals(journal, JournalFile.encode(state.journal()))) {
      SafeFiles.write(folder.resolve(JOURNAL), journal);
    }
    state = next;
  }
}
