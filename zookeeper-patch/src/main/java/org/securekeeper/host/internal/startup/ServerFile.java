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
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;

/** What a zoo.cfg says of folders and ports, as ZooKeeper's own parser reads it. */
public record ServerFile(
    Path path,
    List<Path> dataFolders,
    List<InetSocketAddress> clientAddresses,
    List<InetSocketAddress> otherAddresses) {

  /** Like ZooKeeper, this turns every other line into a system property. */
  public static ServerFile read(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new BadInputException("There is no configuration file " + path + ".");
    }
    requireNoByteOrderMark(path);
    QuorumPeerConfig config = new QuorumPeerConfig();
    try {
      config.parse(path.toString());
    } catch (QuorumPeerConfig.ConfigException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new BadInputException(path + ": " + cause.getMessage(), e);
    }
    List<InetSocketAddress> clients =
        Stream.of(config.getClientPortAddress(), config.getSecureClientPortAddress())
            .filter(Objects::nonNull)
            .toList();
    if (clients.isEmpty()) {
      throw new BadInputException(path + " sets neither clientPort nor secureClientPort.");
    }
    List<Path> folders = List.of(config.getDataDir().toPath(), config.getDataLogDir().toPath());
    return new ServerFile(path, folders, clients, otherAddresses(config));
  }

  /** ZooKeeper would take the mark as part of the first name, and silently drop that setting. */
  private static void requireNoByteOrderMark(Path path) throws IOException {
    String text = new String(Files.readAllBytes(path), UTF_8);
    if (text.indexOf('\0') >= 0 || text.matches("(?s)\uFEFF[^#\\r\\n].*")) {
      throw new BadInputException(path + " must be saved as UTF-8 without a byte order mark.");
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
}
