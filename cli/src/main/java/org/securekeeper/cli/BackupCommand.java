package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.securekeeper.host.Ownership;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.offline.Codec;
import org.securekeeper.offline.Conversion;
import org.securekeeper.offline.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backup",
    description = "On a host: take a ciphertext snapshot of its running replica. It needs no key.")
final class BackupCommand implements Callable<Integer> {
  private static final int ATTEMPTS = 3;

  @Mixin SourceOptions source;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder.")
  Path target;

  @Override
  public Integer call() throws IOException {
    source.requireUsableTarget(target);
    Ownership ownership = Database.requireEncrypted(source.folder);
    Database database = load();
    SafeFiles.createFolder(
        target,
        folder ->
            new Conversion(database, Codec.NONE, Codec.NONE)
                .write(folder, ownership, database.zxid(), source.epoch()));
    System.out.println(
        "Wrote and compared " + MigrateCommand.summary(database) + " in " + target + ".");
    return 0;
  }

  /** The replica may be in the middle of a write, or purge a file that is about to be read. */
  private Database load() throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return source.load();
      } catch (IOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
