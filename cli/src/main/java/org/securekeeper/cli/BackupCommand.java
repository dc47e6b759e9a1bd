package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.securekeeper.owner.internal.offline.Backup;
import org.securekeeper.owner.internal.offline.SourceFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backup",
    description = "On a host: take a ciphertext snapshot of its running replica. It needs no key.")
final class BackupCommand implements Callable<Integer> {
  @Mixin SourceOptions source;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder.")
  Path target;

  @Override
  public Integer call() throws IOException {
    SourceFolder replica = source.open();
    replica.requireUsableTarget(target);
    Backup backup = Backup.readRunning(replica);
    backup.write(target, OptionalLong.empty());
    System.out.println(
        "Wrote and compared " + Terminal.summary(backup.database()) + " in " + target + ".");
    return 0;
  }
}
