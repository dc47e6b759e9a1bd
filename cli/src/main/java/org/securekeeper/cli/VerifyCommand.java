package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Database;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.offline.Verification;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = "Check every name, payload and ACL of a backup or data folder.")
final class VerifyCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin KeyOptions keyOptions;
  @Mixin HistoryOptions history;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      SourceFolder folder = source.open(owner.state());
      return isSound(folder, keyOptions, history, owner, options.secrets(owner)) ? 0 : 1;
    }
  }

  /** It prints what it finds. */
  static boolean isSound(
      SourceFolder folder,
      KeyOptions keyOptions,
      HistoryOptions history,
      OwnerFolder owner,
      Secrets secrets)
      throws IOException {
    Keys keys = keyOptions.of(folder, owner.state(), secrets);
    Database database = history.checkAndTell(folder, keys, owner, secrets).load();
    int damaged = Verification.run(database, keys, VerifyCommand::print);
    System.out.println("Checked " + Terminal.summary(database) + ": " + damaged + " damaged.");
    return damaged == 0;
  }

  private static void print(Verification.Damage damage) {
    System.out.println("damaged " + damage.part() + ": " + Terminal.printable(damage.path()));
  }
}
