package org.securekeeper.host.internal.tenants;

import java.util.List;
import java.util.function.Supplier;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.command.FourLetterCommands;
import org.jspecify.annotations.Nullable;

/**
 * The four-letter words of a shared ensemble, for all but its provider. Stock's answers would show
 * or reset what belongs to other tenants.
 *
 * @param role gives the replica's
 * @param own the server of the tenant whose client has proved itself; or null
 */
public record Words(Supplier<String> role, @Nullable ZooKeeperServer own) {
  private static final List<String> HARMLESS = List.of("ruok", "isro", "srvr");

  /** {@code code} must be a known word. */
  public String answer(int code) {
    String word = FourLetterCommands.getCommandString(code);
    if (!HARMLESS.contains(word) || !FourLetterCommands.isEnabled(word)) {
      return word + " is not executed because it is not in the whitelist.\n";
    }
    boolean serves = !role.get().equals("looking");
    return switch (word) {
      case "ruok" -> "imok";
      case "isro" -> serves ? "rw" : "null";
      default -> serves ? status() : "This ZooKeeper instance is not currently serving requests\n";
    };
  }

  private String status() {
    String version = "Zookeeper version: " + Version.getFullVersion() + "\n";
    String mode = "Mode: " + role.get() + "\n";
    return own == null
        ? version + mode
        : "%sZxid: 0x%x\n%sNode count: %d\n"
            .formatted(
                version, own.getLastProcessedZxid(), mode, own.getZKDatabase().getNodeCount());
  }
}
