package org.securekeeper.host.internal.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * What a zoo.cfg says of folders and ports, as ZooKeeper's own parser reads it.
 *
 * @param dataFolders dataDir, then dataLogDir
 * @param warnings about lines that should be mended, though the replica can start
 */
public record ServerFile(
    Path path,
    List<Path> dataFolders,
    List<InetSocketAddress> clientAddresses,
    List<InetSocketAddress> otherAddresses,
    List<String> warnings) {
  public ServerFile(
      Path path,
      List<Path> dataFolders,
      List<InetSocketAddress> clientAddresses,
      List<InetSocketAddress> otherAddresses) {
    this(path, dataFolders, clientAddresses, otherAddresses, List.of());
  }

  /** Like ZooKeeper, this turns every other line into a system property. */
  public static ServerFile read(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new BadInputException("There is no configuration file " + path + ".");
    }
    ZooCfg text = new ZooCfg(path, System.getProperties());
    QuorumPeerConfig config = new QuorumPeerConfig();
    try {
      config.parse(path.toString());
    } catch (QuorumPeerConfig.ConfigException e) {
      throw new BadInputException(explain(e, path, text), e);
    }
    text.correctProperties();
    List<InetSocketAddress> clients =
        Stream.of(config.getClientPortAddress(), config.getSecureClientPortAddress())
            .filter(Objects::nonNull)
            .toList();
    if (clients.isEmpty()) {
      throw new BadInputException(path + " sets neither clientPort nor secureClientPort.");
    }
    List<Path> folders = List.of(config.getDataDir().toPath(), config.getDataLogDir().toPath());
    return new ServerFile(path, folders, clients, otherAddresses(config), text.warnings());
  }

  /** ZooKeeper's own messages name neither the line nor, as a rule, the setting. */
  private static String explain(Exception failure, Path path, ZooCfg text) {
    String cause =
        String.valueOf(Objects.requireNonNullElse(failure.getCause(), failure).getMessage());
    if (cause.startsWith(path + ".bak")) {
      return "With reconfigEnabled, ZooKeeper rewrites %s, so its folder must be writable. Start from a copy in a lasting folder."
          .formatted(path);
    }
    for (ConfigLine line : text.lines()) {
      String name = line.read().name();
      String value = line.read().value();
      if (name.startsWith("server.") && !isServer(name, value)) {
        return line.say(
            path,
            "A replica's line must be server.NUMBER=HOST:PORT:PORT[:observer][;[HOST:]PORT].");
      }
      if (name.startsWith("server.") && line.padded() && !isServer(name, value + " ")) {
        return line.say(
            path, "ZooKeeper takes the space at the end as part of the port. Remove it.");
      }
      if (name.matches("group\\..*|weight\\..*")
          && !(name + ":" + value).matches("\\w+\\.\\d+(:\\d++)++")) {
        return line.say(path, name + " must have whole numbers, with colons between them.");
      }
      if (name.matches("peerType|dynamicConfigFile|.*PortAddress") && cause.contains(value)) {
        return line.say(path, name + ": " + cause);
      }
    }
    return text.tolerated().isEmpty() ? path + ": " + cause : String.join(" ", text.tolerated());
  }

  private static boolean isServer(String name, String value) {
    try {
      return new QuorumServer(Long.parseLong(name.substring("server.".length())), value).addr
          != null;
    } catch (QuorumPeerConfig.ConfigException | IllegalArgumentException e) {
      return false;
    }
  }

  private static List<InetSocketAddress> otherAddresses(QuorumPeerConfig config) {
    List<InetSocketAddress> addresses = new ArrayList<>();
    QuorumServer self =
        config.isDistributed() ? config.getServers().get(config.getServerId()) : null;
    if (self != null) {
      for (var address : List.of(self.addr, self.electionAddr)) {
        for (InetSocketAddress one : address.getAllAddresses()) {
          addresses.add(
              config.getQuorumListenOnAllIPs() ? new InetSocketAddress(one.getPort()) : one);
        }
      }
    }
    return addresses;
  }

  /**
   * The zoo.cfg that this process was started with, if one of ZooKeeper's main classes was given
   * one. ZooKeeper does not pass its configuration to the patched line.
   */
  public static @Nullable Path fromCommandLine() throws IOException {
    String[] words =
        new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8).split("\0", -1);
    int last = words.length - 2; // each word ends in a NUL
    return last > 0
            && words[last - 1].matches("org\\.apache\\.zookeeper\\..*(QuorumPeer|Server)Main")
        ? Path.of(words[last])
        : null;
  }

  /** ZooKeeper binds some ports late, after it has written to its folders. */
  public void requireFreePorts() throws IOException {
    for (InetSocketAddress address : clientAddresses) {
      requireFree(address);
    }
    for (InetSocketAddress address : otherAddresses) {
      if (!address.isUnresolved()) { // ZooKeeper waits for its own name to resolve
        requireFree(address);
      }
    }
  }

  public static void requireFree(InetSocketAddress address) throws IOException {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(address);
    } catch (IOException e) {
      throw new MachineException(
          "Cannot listen on port %d of %s: %s. Stop what uses it, or choose another port."
              .formatted(address.getPort(), address.getHostString(), e.getMessage()),
          e);
    }
  }

  /** ZooKeeper makes no system property of this line. */
  boolean hasLocalSessions() throws IOException {
    return new ZooCfg(path, new Properties())
        .lines().stream()
            .map(ConfigLine::read)
            .anyMatch(
                line ->
                    line.name().equals("localSessionsEnabled")
                        && Boolean.parseBoolean(line.value()));
  }
}
