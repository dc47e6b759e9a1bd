package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Migration;
import org.securekeeper.owner.internal.offline.SourceFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The commands that rewrite a stopped replica's data folder as a new one. */
abstract class MigrateCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin TargetOptions target;

  abstract void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets)
      throws IOException, GeneralSecurityException;

  OwnerFolder openOwner() throws IOException {
    return options.open();
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    SourceFolder folder = source.open();
    folder.requireUsableTarget(target.folder);
    try (OwnerFolder owner = openOwner()) {
      migrate(folder, owner, owner.secrets(options::passphrase));
    }
    return 0;
  }

  /** Runs or rehearses it, and returns whether it has written the folder. */
  boolean run(Migration migration, OwnerFolder owner) throws IOException {
    if (target.dryRun) {
      String summary = Terminal.summary(migration.rehearse());
      System.out.println("Would write " + summary + ". Nothing was changed.");
    } else {
      String summary = Terminal.summary(migration.write(target.folder, owner));
      System.out.println("Wrote and compared " + summary + " in " + target.folder + ".");
    }
    return !target.dryRun;
  }

  @Command(name = "import", description = "Encrypt the data folder of a stock ZooKeeper.")
  static final class Import extends MigrateCommand {
    @Override
    void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets) throws IOException {
      run(Migration.importing(folder, owner.state(), secrets), owner);
    }
  }

  @Command(name = "export", description = "Decrypt a data folder for stock ZooKeeper.")
  static final class Export extends MigrateCommand {
    @Mixin KeyOptions keys;

    @Override
    void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets) throws IOException {
      run(
          Migration.exporting(folder, keys.of(folder, owner.state(), secrets), owner.state()),
          owner);
    }
  }
}
