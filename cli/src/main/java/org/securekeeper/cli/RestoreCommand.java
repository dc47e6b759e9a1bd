package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.securekeeper.host.DataFolder;
import org.securekeeper.host.Ownership;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.offline.Codec;
import org.securekeeper.offline.Conversion;
import org.securekeeper.offline.Database;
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
      throw new IOException(
          "--raise-zxid must be from 0 to 1000000, and every myid from 1 to 255.");
    }
    for (Path target : targets) {
      source.requireUsableTarget(target);
    }
    Ownership ownership = Database.requireEncrypted(source.folder);
    Database database = source.load();
    long epoch = Math.max(source.epoch(), ZxidUtils.getEpochFromZxid(database.zxid())) + epochs;
    long zxid = epochs == 0 ? database.zxid() : ZxidUtils.makeZxid(epoch, 0);
    for (int i = 0; i < targets.size(); i++) {
      int id = firstId + i;
      SafeFiles.createFolder(
          targets.get(i),
          folder -> {
            new Conversion(database, Codec.NONE, Codec.NONE).write(folder, ownership, zxid, epoch);
            DataFolder.writeMyId(folder, id);
          });
      System.out.printf(
          "Wrote %s: myid %d, %,d nodes, zxid 0x%x.%n", targets.get(i), id, database.size(), zxid);
    }
    return 0;
  }
}
