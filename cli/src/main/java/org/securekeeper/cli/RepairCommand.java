package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Repair;
import org.securekeeper.owner.internal.offline.SourceFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "repair",
    description = "Copy a data folder without its damage. Lists the nodes that it sets aside.")
final class RepairCommand extends MigrateCommand {
  @Mixin KeyOptions keys;

  @Override
  OwnerFolder openOwner() throws IOException {
    return options.openCurrent();
  }

  @Override
  void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets) throws IOException {
    Repair repair = new Repair(folder, keys.of(folder, owner.state(), secrets));
    for (Repair.Mended node : repair.mended()) {
      System.out.printf(
          "%-10s  damaged %s: %s%n",
          node.remedy().name().toLowerCase(Locale.ROOT),
          node.damage().part(),
          Terminal.printable(node.damage().path()));
    }
    String summary = Terminal.summary(repair.database());
    if (target.dryRun) {
      System.out.println("Would write " + summary + ". Nothing was changed.");
      return;
    }
    Path setAside = repair.write(target.folder);
    System.out.println("Wrote and compared " + summary + " in " + target.folder + ".");
    System.out.printf("Set aside %,d in %s.%n", repair.mended().size(), setAside);
    System.out.println(
        owner.state().witnessing().verified()
            ? "No ledger accepts it yet. Start an era from it with 'era --unchecked'."
            : "Give the folder to every replica, while all are stopped.");
  }
}
