package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.zookeeper.server.DataNode;
import org.securekeeper.offline.Database;
import org.securekeeper.offline.Keys;
import org.securekeeper.offline.Revealer;
import org.securekeeper.owner.OwnerFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = "Check every name, payload and ACL of a backup or data folder.")
final class VerifyCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin KeyOptions keyOptions;

  private int damaged;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Keys keys = keyOptions.of(source, owner.state(), owner.secrets(options::passphrase));
      Database database = source.load();
      database.walk((path, node) -> check(keys, database, path, node));
      System.out.println(
          "Checked " + MigrateCommand.summary(database) + ": " + damaged + " damaged.");
    }
    return damaged == 0 ? 0 : 1;
  }

  private void check(Keys keys, Database database, String stored, DataNode node) {
    String part = "name";
    String shown = stored;
    try {
      shown = keys.path(false, stored);
      part = "data";
      keys.data(false, shown, node.getData());
      part = "ACL";
      keys.acl(false, database.tree().getACL(node));
    } catch (IOException e) {
      damaged++;
      String path = part.equals("name") ? new Revealer(List.of(keys)).reveal(stored) : shown;
      System.out.println("damaged " + part + ": " + Main.printable(path.isEmpty() ? "/" : path));
    }
  }
}
