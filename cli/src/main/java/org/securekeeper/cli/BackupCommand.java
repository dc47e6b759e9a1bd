package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.offline.Backup;
import org.securekeeper.owner.internal.offline.Database;
import org.securekeeper.owner.internal.offline.Excerpt;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.offline.StockReplica;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;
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

  @Option(
      names = "--since",
      paramLabel = "BASE",
      description =
          "For a migration: write an excerpt, in plaintext, of what a stock ZooKeeper has logged since that base. --from names its zoo.cfg, and --to a file.")
  @Nullable Path base;

  @Option(
      names = "--stopped",
      description =
          "With --since: you have stopped this ZooKeeper, and nothing will start it again. Only such an excerpt counts for the tail.")
  boolean stopped;

  private int writeExcerpt(Path base) throws IOException {
    if (source.logFolder != null) {
      throw new BadInputException("--since takes the dataLogDir from zoo.cfg, not --from-log.");
    }
    Excerpt excerpt =
        new StockReplica(source.folder, Terminal.PROGRESS)
            .excerpt(DataFolder.requireBase(base), stopped);
    excerpt.write(target);
    System.out.printf(
        "Wrote an excerpt of %,d transactions of replica %d in %s.%n",
        excerpt.size(), excerpt.membership().id(), target);
    if (!excerpt.flaw().isEmpty()) {
      System.err.println(
          "warning: the tail cannot come from this replica: " + excerpt.flaw() + ".");
    }
    if (!excerpt.stopped()) {
      System.err.println("note: without --stopped, the excerpt is good only for import --dry-run.");
    }
    return 0;
  }

  @Override
  public Integer call() throws IOException {
    if (base != null) {
      return writeExcerpt(base);
    }
    if (stopped) {
      throw new BadInputException("--stopped needs --since.");
    }
    SourceFolder replica = source.open();
    replica.requireUsableTarget(target);
    if (DataFolder.isShared(replica.folder())) {
      SharedFolder all = SharedFolder.read(replica);
      long zxid = all.write(target, 0, OptionalLong.empty());
      System.out.printf(
          "Wrote and compared %,d tenants up to zxid 0x%x in %s.%n",
          all.mounts().all().size(), zxid, target);
      return 0;
    }
    Database written = Backup.take(replica, target);
    System.out.println("Wrote and compared " + Terminal.summary(written) + " in " + target + ".");
    return 0;
  }
}
