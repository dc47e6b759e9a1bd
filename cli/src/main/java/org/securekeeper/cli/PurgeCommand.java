package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.provisioning.Retention;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "purge",
    description = "Erase the old values of one node from the archives. Its present value stays.")
final class PurgeCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(paramLabel = "PATH")
  String path = "";

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    ArchiveOptions.requirePath(path);
    try (OwnerFolder owner = options.openCurrent()) {
      if (!owner.state().witnessing().verified()) {
        throw new BadInputException("This deployment is not verified, so it keeps no old values.");
      }
      Secrets secrets = options.secretsUpToDate(owner);
      String stored = Keys.present(owner.state(), secrets).cipher().encryptPath(path);
      long zxid = new Retention(owner, secrets).purge(stored);
      System.out.printf(
          "%s has no version left that was replaced up to zxid 0x%x. Each replica erases those from its archive.%n",
          Terminal.printable(path), zxid);
      System.out.println(
          "ZooKeeper's own logs and snapshots have them until they are purged, and so do backups.");
    }
    return 0;
  }
}
