package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** ZooKeeper's settings as a verified deployment needs them. */
final class VerifiedSettings {
  private static final String RESTORE = "zookeeper.admin.restore.enabled";

  private VerifiedSettings() {}

  /**
   * Refuses each that would answer a client without the history, or change the data without it.
   * Returns warnings about others.
   */
  static List<String> check(@Nullable ServerFile file, Settings settings) throws IOException {
    return check("A verified deployment", file, settings);
  }

  /** The same for a shared ensemble, any of whose tenants may be verified. */
  static List<String> checkShared(ServerFile file, Settings settings) throws IOException {
    String who = "A shared ensemble";
    List<String> warnings = new ArrayList<>(check(who, file, settings));
    refuseIf(
        who,
        System.getProperty("zookeeper.watchManagerName", "").endsWith("Optimized"),
        "watchManagerName",
        "each tenant would get threads of its own");
    if (!System.getProperty("zookeeper.admin.enableServer", "").equals("false")
        && !System.getProperty("zookeeper.admin.serverAddress", "")
            .matches("localhost|127\\..*|::1")) {
      warnings.add(
          "ZooKeeper's admin server shows all tenants' connections to whoever reaches it. Set admin.enableServer=false, or admin.serverAddress=127.0.0.1.");
    }
    return warnings;
  }

  private static List<String> check(String who, @Nullable ServerFile file, Settings settings)
      throws IOException {
    refuseIf(
        who,
        file != null && file.hasLocalSessions(),
        "localSessionsEnabled",
        "every session must be in the history");
    refuseIf(
        who,
        Boolean.getBoolean("readonlymode.enabled"),
        "readonlymode.enabled",
        "a connection opens with a write");
    refuseIf(
        who,
        Integer.getInteger("zookeeper.throttled_op_wait_time", 0) > 0,
        "throttled_op_wait_time",
        "a write fails only through the history");
    refuseIf(
        who,
        Boolean.getBoolean("zookeeper.enableEagerACLCheck"),
        "enableEagerACLCheck",
        "a write fails only through the history");
    refuseIf(
        who,
        Boolean.getBoolean(RESTORE),
        "admin.restore.enabled",
        "a backup is restored with 'securekeeper era'");
    List<String> warnings = new ArrayList<>();
    if (System.getProperty("zookeeper.forceSync", "yes").equals("no")) {
      warnings.add(
          "With forceSync=no, a power cut can lose writes that the witnesses have. The replicas then serve nobody until the owner starts a new era.");
    }
    if (!settings.shortPath()) {
      warnings.add(
          "securekeeper.shortPath=false has no effect in " + who.toLowerCase(Locale.ROOT) + ".");
    }
    return warnings;
  }

  /** ZooKeeper allows the admin server's restore by default. */
  static void apply() {
    System.setProperty(RESTORE, "false");
  }

  private static void refuseIf(String who, boolean set, String name, String why)
      throws BadInputException {
    if (set) {
      throw new BadInputException(
          "%s cannot run with %s, because %s. Remove that setting.".formatted(who, name, why));
    }
  }
}
