package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.protocol.internal.Spelling;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The {@code securekeeper.*} lines of zoo.cfg. ZooKeeper makes each a system property with {@code
 * zookeeper.} in front, so they can be given that way too.
 *
 * @param maxNodes of a verified deployment
 * @param probePort 0 if there are no HTTP probes
 * @param probePortAddress null for that of the client port
 * @param sharing null in a single ensemble
 */
public record Settings(
    @Nullable String deployment,
    Path keyDir,
    @Nullable Path nativeDir,
    PoolLimits pool,
    boolean shortPath,
    int maxNodes,
    int probePort,
    @Nullable String probePortAddress,
    @Nullable Sharing sharing) {
  /** The settings that only a shared ensemble has. */
  public record Sharing(int portOffset, Duration idle, int fairRate) {}

  private static final String PREFIX = "zookeeper.securekeeper.";
  static final List<String> NAMES =
      List.of(
          "deployment",
          "keyDir",
          "nativeDir",
          "clientsPerEnclave",
          "warmEnclaves",
          "maxEnclaves",
          "maxHandshakes",
          "shortPath",
          "maxNodes",
          "probePort",
          "probePortAddress",
          "shared",
          "tenantPortOffset",
          "tenantIdleSeconds",
          "tenantFairRate");

  public static Settings from(Properties properties, @Nullable Path zooCfg) throws IOException {
    return withKeysByDefaultIn(
        zooCfg == null ? null : KeyDirectory.besideConfiguration(zooCfg), properties);
  }

  static Settings withKeysByDefaultIn(@Nullable Path keyDir, Properties properties)
      throws IOException {
    Map<String, String> given = new HashMap<>();
    for (String key : properties.stringPropertyNames()) {
      if (key.toLowerCase(Locale.ROOT).startsWith(PREFIX)) {
        String name = key.substring(PREFIX.length());
        if (!NAMES.contains(name)) {
          throw new BadInputException(
              "There is no setting securekeeper.%s. Did you mean securekeeper.%s?"
                  .formatted(name, Spelling.closest(name, NAMES)));
        }
        given.put(name, properties.getProperty(key).strip());
      }
    }
    String deployment = given.get("deployment");
    if (deployment != null && !deployment.matches("[0-9a-fA-F]{64}")) {
      throw new BadInputException(
          "securekeeper.deployment must be the 64 hex digits that securekeeper init printed.");
    }
    var sharing =
        new Sharing(
            number(given, "tenantPortOffset", 0, 0, 65535),
            Duration.ofSeconds(number(given, "tenantIdleSeconds", 60, 1, 86_400)),
            number(given, "tenantFairRate", 5000, 0, 1_000_000));
    if (deployment != null && flag(given, "shared", false)) {
      throw new BadInputException(
          "A shared ensemble has no deployment of its own. Remove securekeeper.deployment, and name each tenant's with 'securekeeper tenant add'.");
    }
    String nativeDir = given.get("nativeDir");
    return new Settings(
        deployment == null ? null : deployment.toLowerCase(Locale.ROOT),
        keyDir(given.get("keyDir"), keyDir),
        nativeDir == null ? null : Path.of(nativeDir),
        new PoolLimits(
            number(given, "clientsPerEnclave", 1, 1, 1024),
            number(given, "warmEnclaves", 8, 0, 8192),
            number(given, "maxEnclaves", PoolLimits.UNSET, 1, EnclaveBudget.ENCLAVES_MAX),
            number(given, "maxHandshakes", 1024, 1, 65536)),
        flag(given, "shortPath", true),
        number(given, "maxNodes", Records.NODES_MAX, 1, Records.NODES_MAX),
        number(given, "probePort", 0, 0, 65535),
        given.get("probePortAddress"),
        flag(given, "shared", false) ? sharing : null);
  }

  private static Path keyDir(@Nullable String given, @Nullable Path otherwise) throws IOException {
    if (given != null) {
      return Path.of(given);
    }
    if (otherwise == null) {
      throw new BadInputException(
          "Without a zoo.cfg, set the system property " + PREFIX + "keyDir.");
    }
    return otherwise;
  }

  private static int number(Map<String, String> given, String name, int otherwise, int min, int max)
      throws IOException {
    String text = given.get(name);
    if (text == null) {
      return otherwise;
    }
    int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
    if (value < min || value > max) {
      throw new BadInputException(
          "securekeeper.%s must be a number from %d to %d, not \"%s\"."
              .formatted(name, min, max, text));
    }
    return value;
  }

  private static boolean flag(Map<String, String> given, String name, boolean otherwise)
      throws IOException {
    String text = given.getOrDefault(name, String.valueOf(otherwise));
    if (!text.matches("(?i)true|false")) {
      throw new BadInputException(
          "securekeeper.%s must be true or false, not \"%s\".".formatted(name, text));
    }
    return Boolean.parseBoolean(text);
  }
}
