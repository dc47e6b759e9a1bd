package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.Migration;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.ServerCa;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that rewrite a stopped replica's data folder as a new one. */
abstract class MigrateCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "DATADIR",
      description = "A new or empty folder.")
  Path target;

  @Option(names = "--dry-run", description = "Translate every node, and write nothing.")
  boolean dryRun;

  abstract Migration plan(SourceFolder folder, OwnerState state, Secrets secrets)
      throws IOException, GeneralSecurityException;

  /** Says what is left to do. {@code before} is the state that the migration has replaced. */
  void conclude(OwnerFolder owner, OwnerState before) throws IOException {}

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    SourceFolder folder = source.open();
    folder.requireUsableTarget(target);
    try (OwnerFolder owner = options.open()) {
      OwnerState before = owner.state();
      Migration migration = plan(folder, before, owner.secrets(options::passphrase));
      if (dryRun) {
        String summary = Terminal.summary(migration.rehearse());
        System.out.println("Would write " + summary + ". Nothing was changed.");
      } else {
        String summary = Terminal.summary(migration.write(target, owner));
        System.out.println("Wrote and compared " + summary + " in " + target + ".");
        conclude(owner, before);
      }
    }
    return 0;
  }

  @Command(name = "import", description = "Encrypt the data folder of a stock ZooKeeper.")
  static final class Import extends MigrateCommand {
    @Override
    Migration plan(SourceFolder folder, OwnerState state, Secrets secrets) throws IOException {
      return Migration.importing(folder, state, secrets);
    }
  }

  @Command(name = "export", description = "Decrypt a data folder for stock ZooKeeper.")
  static final class Export extends MigrateCommand {
    @Mixin KeyOptions keys;

    @Override
    Migration plan(SourceFolder folder, OwnerState state, Secrets secrets) throws IOException {
      return Migration.exporting(folder, keys.of(folder, state, secrets), state);
    }
  }

  @Command(
      name = "rekey",
      description = "Rewrite a data folder under all-new keys, and retire the old ones.")
  static final class Rekey extends MigrateCommand {
    @Option(
        names = "--to-hardware",
        description = "From now on give keys to SGX hardware alone, under a new server CA.")
    boolean toHardware;

    @Option(
        names = "--new-server-ca",
        description =
            "Also replace the server CA, if TLS keys may have leaked. Clients must then trust the new one.")
    boolean newServerCa;

    @Mixin KeyOptions keys;

    @Override
    Migration plan(SourceFolder folder, OwnerState state, Secrets secrets)
        throws IOException, GeneralSecurityException {
      Keys old = keys.of(folder, state, secrets);
      return Migration.rekeying(
          folder, old, state.rekeyed(secrets, toHardware, newServerCa), secrets);
    }

    @Override
    void conclude(OwnerFolder owner, OwnerState before) throws IOException {
      System.out.println(
          "Give it to every replica, start them, and run 'provision'. Back up the owner's folder.");
      ServerCa serverCa = owner.state().serverCa();
      if (!Arrays.equals(serverCa.certificate(), before.serverCa().certificate())) {
        System.out.println(
            "Clients must now trust " + owner.publish(serverCa) + ", and no longer the old CA.");
      }
    }
  }
}
