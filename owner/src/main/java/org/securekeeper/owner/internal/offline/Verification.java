package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.zookeeper.server.DataNode;
import org.securekeeper.owner.internal.state.BehindException;

/** Checks every name, payload and ACL of a database against the owner's keys. */
public final class Verification {
  /**
   * A node that fails its check.
   *
   * @param part the first that fails: "name", "data" or "ACL"
   * @param path in plaintext, as far as it can be decrypted
   * @param stored the path as the folder has it
   */
  public record Damage(String part, String path, String stored) {}

  private final Database database;
  private final Keys keys;
  private final Consumer<Damage> listener;
  private int damaged;

  private Verification(Database database, Keys keys, Consumer<Damage> listener) {
    this.database = database;
    this.keys = keys;
    this.listener = listener;
  }

  /** Tells {@code listener} of each damaged node, and returns how many there are. */
  public static int run(Database database, Keys keys, Consumer<Damage> listener)
      throws IOException {
    Verification verification = new Verification(database, keys, listener);
    database.walk(verification::check);
    return verification.damaged;
  }

  private void check(String stored, DataNode node) throws BehindException {
    String part = "name";
    String path = null;
    try {
      path = keys.path(false, stored);
      part = "data";
      keys.data(false, path, node.getData());
      part = "ACL";
      keys.acl(false, database.tree().getACL(node));
    } catch (BehindException noDamage) {
      throw noDamage;
    } catch (IOException e) {
      damaged++;
      String shown = path == null ? new Revealer(List.of(keys)).reveal(stored) : path;
      listener.accept(new Damage(part, shown.isEmpty() ? "/" : shown, stored));
    }
  }
}
