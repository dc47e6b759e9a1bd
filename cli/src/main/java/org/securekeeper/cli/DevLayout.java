package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.startup.ServerFile;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The folders and ports of {@code securekeeper dev}. Replicas count from 1. */
record DevLayout(Path folder, int replicas, int port) {
  static final String HOST = "127.0.0.1";

  private static final int REPLICAS_MAX = 30;
  private static final int QUORUM_OFFSET = 30;
  private static final int ELECTION_OFFSET = 60;
  private static final int WITNESS_OFFSET = 90;

  /** The lines of zoo.cfg that follow from the layout. Any others are the user's, and stay. */
  private static final String MANAGED =
      "\\s*(dataDir|clientPort|clientPortAddress|server\\.\\d+|dynamicConfigFile|securekeeper\\.(deployment|shared|tenantPortOffset))\\s*=.*";

  private static final List<String> DEFAULTS =
      List.of(
          "tickTime=2000",
          "initLimit=10",
          "syncLimit=5",
          "maxClientCnxns=0",
          "admin.enableServer=false",
          "4lw.commands.whitelist=*");

  /** Checks what can be checked, and changes nothing. */
  static DevLayout plan(Path given, @Nullable Integer replicas, @Nullable Integer port)
      throws IOException {
    Path folder = given.toAbsolutePath().normalize();
    int before = 0;
    while (Files.exists(folder.resolve("server-" + (before + 1) + "/zoo.cfg"))) {
      before++;
    }
    if (replicas != null && before > 0 && replicas != before) {
      throw new BadInputException(
          "%s has %d replicas. Leave out --replicas, or use another --dir."
              .formatted(folder, before));
    }
    DevLayout layout =
        new DevLayout(
            folder,
            replicas != null ? replicas : before > 0 ? before : 3,
            port != null ? port : before > 0 ? portIn(folder.resolve("server-1/zoo.cfg")) : 2181);
    layout.check();
    return layout;
  }

  private static int portIn(Path zooCfg) throws IOException {
    return Files.readAllLines(zooCfg, ISO_8859_1).stream()
        .filter(line -> line.matches("clientPort=\\d{1,5}\\s*"))
        .map(line -> Integer.valueOf(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow(() -> new BadInputException(zooCfg + " has no clientPort line. Give --port."));
  }

  @SuppressWarnings("AddressSelection") // HOST is a literal address
  private void check() throws IOException {
    if (replicas < 1 || replicas > REPLICAS_MAX) {
      throw new BadInputException("--replicas must be from 1 to " + REPLICAS_MAX + ".");
    }
    if (port < 1 || port > 65535 - 99) {
      throw new BadInputException("--port must be from 1 to 65436.");
    }
    for (int k = 1; k <= replicas; k++) {
      for (int offset : replicas == 1 ? List.of(0) : List.of(0, QUORUM_OFFSET, ELECTION_OFFSET)) {
        ServerFile.requireFree(new InetSocketAddress(HOST, clientPort(k) + offset));
      }
      if (!DataFolder.isShared(data(k))
          && DataFolder.ownership(data(k)).isPresent()
          && !OwnerFolder.exists(owner())) {
        throw new BadInputException(
            "%s is missing, and no other keys can read %s. Restore it, or use another --dir."
                .formatted(owner(), data(k)));
      }
    }
  }

  private Path owner() {
    return folder.resolve("owner");
  }

  Path server(int k) {
    return folder.resolve("server-" + k);
  }

  private Path data(int k) {
    return server(k).resolve("data");
  }

  int clientPort(int k) {
    return port + k - 1;
  }

  List<String> addresses() {
    return IntStream.rangeClosed(1, replicas).mapToObj(k -> HOST + ":" + clientPort(k)).toList();
  }

  /** Of a new deployment. Each is checked to be free. */
  @SuppressWarnings("AddressSelection") // HOST is a literal address
  List<String> witnessAddresses() throws IOException {
    List<String> addresses = new ArrayList<>();
    for (int k = 0; k < witnesses(); k++) {
      ServerFile.requireFree(new InetSocketAddress(HOST, port + WITNESS_OFFSET + k));
      addresses.add(HOST + ":" + (port + WITNESS_OFFSET + k));
    }
    return addresses;
  }

  int witnesses() {
    return replicas < 3 ? 1 : 3;
  }

  /** All that the replicas themselves listen on. */
  List<Integer> ports() {
    return IntStream.rangeClosed(1, replicas)
        .boxed()
        .flatMap(
            k -> Stream.of(0, QUORUM_OFFSET, ELECTION_OFFSET).map(offset -> clientPort(k) + offset))
        .toList();
  }

  /** {@code deployment} is null for a shared ensemble. */
  void write(@Nullable String deployment) throws IOException {
    for (int k = 1; k <= replicas; k++) {
      Path zooCfg = server(k).resolve("zoo.cfg");
      List<String> lines =
          new ArrayList<>(Files.exists(zooCfg) ? Files.readAllLines(zooCfg, ISO_8859_1) : DEFAULTS);
      lines.removeIf(line -> line.matches(MANAGED));
      lines.add("dataDir=" + ClientFolder.escape(data(k)));
      lines.add("clientPort=" + clientPort(k));
      lines.add("clientPortAddress=" + HOST);
      lines.addAll(
          deployment == null
              ? List.of("securekeeper.shared=true", "securekeeper.tenantPortOffset=" + (k - 1))
              : List.of("securekeeper.deployment=" + deployment));
      for (int peer = 1; replicas > 1 && peer <= replicas; peer++) {
        int base = clientPort(peer);
        lines.add(
            "server.%d=%s:%d:%d;%2$s:%5$d"
                .formatted(peer, HOST, base + QUORUM_OFFSET, base + ELECTION_OFFSET, base));
      }
      Files.createDirectories(data(k));
      DataFolder.writeMyId(data(k), k);
      SafeFiles.write(zooCfg, (String.join("\n", lines) + "\n").getBytes(ISO_8859_1));
    }
  }
}
