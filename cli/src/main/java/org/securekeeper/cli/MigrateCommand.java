package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.host.DataFolder;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.offline.Codec;
import org.securekeeper.offline.Conversion;
import org.securekeeper.offline.Database;
import org.securekeeper.offline.Keys;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.ServerCa;
import org.securekeeper.owner.State;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that rewrite a stopped replica's data folder as a new one. */
abstract class MigrateCommand implements Callable<Integer> {
  record Codecs(Codec from, Codec to) {}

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

  /** May change the state, which is saved only once the new folder is whole. */
  abstract Codecs codecs(State state, Secrets secrets) throws IOException, GeneralSecurityException;

  void conclude(OwnerFolder owner) throws IOException {}

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    source.requireUsableTarget(target);
    try (OwnerFolder owner = options.open()) {
      Codecs codecs = codecs(owner.state(), owner.secrets(options::passphrase));
      Database database = source.load();
      Conversion conversion = new Conversion(database, codecs.from(), codecs.to());
      if (dryRun) {
        conversion.rehearse();
        System.out.println("Would write " + summary(database) + ". Nothing was changed.");
        return 0;
      }
      SafeFiles.createFolder(
          target,
          folder -> {
            conversion.write(
                folder,
                codecs.to() instanceof Keys keys ? keys.ownership() : null,
                database.zxid(),
                source.epoch());
            long id = source.number("myid");
            if (id >= 0) {
              DataFolder.writeMyId(folder, id);
            }
            owner.save();
          });
      System.out.println("Wrote and compared " + summary(database) + " in " + target + ".");
      conclude(owner);
    }
    return 0;
  }

  static String summary(Database database) {
    return "%,d nodes and %,d sessions up to zxid 0x%x"
        .formatted(database.size(), database.sessions().size(), database.zxid());
  }

  @Command(name = "import", description = "Encrypt the data folder of a stock ZooKeeper.")
  static final class Import extends MigrateCommand {
    @Override
    Codecs codecs(State state, Secrets secrets) throws IOException {
      if (DataFolder.isMarked(source.folder)) {
        throw new IOException(source.folder + " is encrypted already.");
      }
      return new Codecs(Codec.NONE, new Keys(state, secrets, state.keySet()));
    }
  }

  @Command(name = "export", description = "Decrypt a data folder for stock ZooKeeper.")
  static final class Export extends MigrateCommand {
    @Mixin KeyOptions keys;

    @Override
    Codecs codecs(State state, Secrets secrets) throws IOException {
      return new Codecs(keys.of(source, state, secrets), Codec.NONE);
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
    Codecs codecs(State state, Secrets secrets) throws IOException, GeneralSecurityException {
      Keys old = keys.of(source, state, secrets);
      state.replaceAllKeys();
      newServerCa |= toHardware && state.insecurePlatform;
      state.insecurePlatform &= !toHardware;
      if (newServerCa) {
        ServerCa.replace(state, secrets);
      }
      return new Codecs(old, new Keys(state, secrets, state.keySet()));
    }

    @Override
    void conclude(OwnerFolder owner) throws IOException {
      System.out.println(
          "Give it to every replica, start them, and run 'provision'. Back up the owner's folder.");
      if (newServerCa) {
        System.out.println(
            "Clients must now trust " + owner.publishServerCa() + ", and no longer the old CA.");
      }
    }
  }
}
