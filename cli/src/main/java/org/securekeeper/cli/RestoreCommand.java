package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.securekeeper.owner.internal.offline.Backup;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "restore",
    description = "Build data folders for new replicas from a backup. It needs no key.")
final class RestoreCommand implements Callable<Integer> {
  @Mixin SourceOptions source;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "DATADIR",
      description = "Once for each replica. They get the myid 1, 2 and so on.")
  List<Path> targets = new ArrayList<>();

  @Option(
      names = "--myid",
      defaultValue = "1",
      paramLabel = "N",
      description = "Of the first. Default: 1.")
  int firstId;

  @Option(
      names = "--raise-zxid",
      arity = "0..1",
      fallbackValue = "1000",
      paramLabel = "EPOCHS",
      description =
          "Start so many epochs (1000) later, so that clients that saw newer data can reconnect.")
  int epochs;

  @Override
  public Integer call() throws IOException {
    if (epochs < 0 || epochs > 1_000_000 || firstId < 1 || firstId + targets.size() > 256) {
      throw new BadInputException(
          "--raise-zxid must be from 0 to 1000000, and every myid from 1 to 255.");
    }
    SourceFolder folder = source.open();
    for (Path target : targets) {
      folder.requireUsableTarget(target);
    }
    if (DataFolder.isShared(folder.folder())) {
      restoreShared(SharedFolder.read(folder));
      return 0;
    }
    Backup backup = Backup.read(folder).later(epochs);
    int id = firstId;
    for (Path target : targets) {
      backup.write(target, OptionalLong.of(id));
      System.out.printf(
          "Wrote %s: myid %d, %,d nodes, zxid 0x%x.%n",
          target, id++, backup.database().size(), backup.zxid());
    }
    return 0;
  }

  private void restoreShared(SharedFolder backup) throws IOException {
    int id = firstId;
    for (Path target : targets) {
      long zxid = backup.write(target, epochs, OptionalLong.of(id));
      System.out.printf(
          "Wrote %s: myid %d, %,d tenants, zxid 0x%x.%n",
          target, id++, backup.mounts().all().size(), zxid);
    }
    List<String> verified =
        backup.mounts().all().stream()
            .filter(one -> one.tree().isVerified())
            .map(one -> one.terms().name())
            .sorted()
            .toList();
    if (!verified.isEmpty()) {
      System.out.println(
          "These tenants are verified, and their witnesses refuse a rollback: "
              + String.join(", ", verified)
              + ".");
      System.out.println(
          "Each that has been used since the backup needs 'tenant save', its owner's 'era', and 'tenant load'.");
    }
  }
}
