package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;

@Command(
    name = "era",
    description =
        "Start a new history from a backup or data folder, under all-new keys. Whatever clients have written since is lost.")
final class EraCommand extends RekeyCommand {
  @Override
  boolean mayGoBack() {
    return true;
  }

  @Override
  void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets)
      throws IOException, GeneralSecurityException {
    if (!owner.state().witnessing().verified()) {
      throw new BadInputException(
          "This deployment is not verified, so it has no eras. Use 'restore' for a backup, or 'rekey --new-server-ca --witness HOST:PORT...' to opt in.");
    }
    super.migrate(folder, owner, secrets);
  }
}
