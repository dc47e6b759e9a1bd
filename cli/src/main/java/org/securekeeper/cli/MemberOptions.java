package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** Who is present, and where passphrases come from. */
final class MemberOptions {
  static final String VARIABLE = "SECUREKEEPER_PASSPHRASE";
  static final String PASSPHRASE_FILE = "--passphrase-file";

  @Option(
      names = "--as",
      paramLabel = "MEMBER_DIR",
      description = "In a shared folder: a member who is present. Repeat it for more.")
  List<Path> folders = new ArrayList<>();

  @Option(
      names = PASSPHRASE_FILE,
      paramLabel = "FILE",
      description =
          "Its first line is the passphrase. Otherwise "
              + VARIABLE
              + " is, or you are asked. Repeat it to give one for each --as.")
  List<Path> passphraseFiles = new ArrayList<>();

  /** Each is asked for a passphrase only when their key is needed. */
  List<Keyholder> present() throws IOException, GeneralSecurityException {
    List<Keyholder> all = new ArrayList<>();
    for (Path folder : folders) {
      PassphraseSource source = source(all.size(), folders.size());
      all.add(Keyholder.open(folder, Keyholder.Role.MEMBER, source::existingOf));
    }
    return all;
  }

  /** Of a folder's one owner. */
  PassphraseSource source() throws BadInputException {
    return source(0, 1);
  }

  private PassphraseSource source(int place, int count) throws BadInputException {
    int files = passphraseFiles.size();
    if (files > 1 && files != count) {
      throw new BadInputException("Give " + PASSPHRASE_FILE + " once, or once for each --as.");
    }
    return new PassphraseSource(
        files == 0 ? null : passphraseFiles.get(files == 1 ? 0 : place), PASSPHRASE_FILE, VARIABLE);
  }

  /** Empty if the folder has one owner. {@link Meeting} explains the texts. */
  Optional<Meeting> meet(OwnerFolder owner, String command, String joining) throws IOException {
    JointStore store = owner.joint().orElse(null);
    if (store == null) {
      if (!folders.isEmpty()) {
        throw new BadInputException(
            owner.path()
                + " has one owner, so --as means nothing there. 'share' gives it members.");
      }
      return Optional.empty();
    }
    store.warnings().forEach(Warnings::print);
    try {
      return Optional.of(new Meeting(store, present(), command, joining));
    } catch (GeneralSecurityException e) {
      throw new BadInputException("A member's folder is damaged: " + e.getMessage(), e);
    }
  }
}
