package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.securekeeper;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.files.DataFolder;

/** A start that cannot succeed stops with one message, and changes nothing. */
class StartUpTest {
  private static final String DEPLOYMENT = "securekeeper.deployment=" + "ab".repeat(32);

  @TempDir Path folder;
  private final int port = Ports.block();

  private Map<Path, String> tree() throws IOException {
    Map<Path, String> tree = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      paths.forEach(path -> tree.put(path, Files.isDirectory(path) ? "" : Product.read(path)));
    }
    return tree;
  }

  private String refusal(Object... arguments) throws Exception {
    Map<Path, String> before = tree();
    String output = securekeeper(arguments).failed();
    assertThat(tree()).isEqualTo(before);
    assertThat(output.lines()).hasSize(1);
    return output;
  }

  private String serverRefusal(String... lines) throws Exception {
    Path zooCfg = folder.resolve("zoo.cfg");
    String base =
        "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\n"
            .formatted(folder.resolve("data"), port);
    return refusal("server", Files.writeString(zooCfg, base + String.join("\n", lines)));
  }

  @Test
  void aTakenPort() throws Exception {
    try (ServerSocket client = Ports.bind(port);
        ServerSocket quorum = Ports.bind(port + 32)) {
      assertThat(serverRefusal(DEPLOYMENT)).contains("Cannot listen on port " + port);
      assertThat(refusal("dev", "--dir", folder.resolve("d"), "--port", port + 1))
          .contains("Cannot listen on port " + (port + 32));
    }
  }

  @Test
  void missingKeys() throws Exception {
    assertThat(serverRefusal())
        .contains("No usable keys in", "does not exist", "securekeeper.deployment");
  }

  @Test
  void aMissingNativeLibrary() throws Exception {
    Path natives = Files.createDirectory(folder.resolve("native"));
    Files.writeString(natives.resolve("platform"), "VIRTUAL");
    assertThat(serverRefusal(DEPLOYMENT, "securekeeper.nativeDir=" + natives))
        .contains("libsecurekeeper.so is missing");
  }

  @Test
  void theDataOfPlainZooKeeper() throws Exception {
    Stock stock = new Stock(folder, Options.of());
    stock.connect().close();
    stock.close();
    assertThat(serverRefusal(DEPLOYMENT, "dataDir=" + stock.host(1).resolve("data")))
        .contains("plain ZooKeeper");
    assertThat(refusal("dev", "--dir", folder, "--port", port)).contains("plain ZooKeeper");
  }

  @Test
  void theDataOfAnotherDeploymentOrALaterFormat() throws Exception {
    DataFolder.claim(folder.resolve("data"), new Ownership("cd".repeat(32), 1));
    assertThat(serverRefusal(DEPLOYMENT)).contains("holds the data of deployment cdcd");
    Files.writeString(
        folder.resolve("data/securekeeper.format"),
        "format=2\ndeployment=" + "ab".repeat(32) + "\nkeys=1");
    assertThat(serverRefusal(DEPLOYMENT)).contains("needs a newer release");
  }

  @Test
  void aWrongSetting() throws Exception {
    assertThat(serverRefusal("securekeeper.clientPerEnclave=2"))
        .contains("Did you mean securekeeper.clientsPerEnclave?");
    assertThat(serverRefusal("securekeeper.clientsPerEnclave=0")).contains("from 1 to 1024");
    assertThat(serverRefusal("tickTime=2s")).contains("zoo.cfg, line 4: tickTime must be");
    assertThat(serverRefusal(DEPLOYMENT, "securekeeper.probePort=" + port))
        .contains("securekeeper.probePort must be a port of its own");
    assertThat(serverRefusal("DigestAuthenticationProvider.digestAlg=MD5"))
        .contains("no digestAlg MD5");
    assertThat(refusal("server", Files.writeString(folder.resolve("zoo.cfg"), "\uFEFFtickTime=1")))
        .contains("byte order mark");
    assertThat(refusal("server", folder.resolve("none.cfg"))).contains("no configuration file");
  }

  /** A zoo.cfg in a folder that cannot be written, with its data in {@code dataDir}. */
  private Path readOnlyConfiguration(String dataDir, String... lines) throws IOException {
    Path etc = Files.createTempDirectory(folder, "etc");
    Path zooCfg =
        Files.writeString(
            etc.resolve("zoo.cfg"),
            "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\n%s\n%s"
                .formatted(folder.resolve(dataDir), port, DEPLOYMENT, String.join("\n", lines)));
    Unprivileged.makeReadOnly(etc);
    return zooCfg;
  }

  private static Product.Result unprivileged(Object... arguments) throws Exception {
    return Product.run(Unprivileged.of(Product.command(arguments)));
  }

  @Test
  void besideAReadOnlyConfigurationTheKeysLieNextToTheData() throws Exception {
    assertThat(unprivileged("doctor", readOnlyConfiguration("data")).ok())
        .contains("the keys in " + folder.resolve("data-keys") + " are private");
  }

  @Test
  void noPlaceForTheKeys() throws Exception {
    Unprivileged.makeReadOnly(Files.createDirectories(folder.resolve("root/data")).getParent());
    assertThat(unprivileged("server", readOnlyConfiguration("root/data")).failed())
        .hasLineCount(1)
        .contains("cannot write", "Set securekeeper.keyDir");
    assertThat(folder.resolve("root/data")).isEmptyDirectory();
  }

  @Test
  void reconfigurationWithAReadOnlyConfiguration() throws Exception {
    Files.writeString(Files.createDirectory(folder.resolve("data")).resolve("myid"), "1");
    Path zooCfg =
        readOnlyConfiguration(
            "data",
            "initLimit=5\nsyncLimit=5\nreconfigEnabled=true\nstandaloneEnabled=false",
            "server.1=127.0.0.1:%d:%d".formatted(port + 1, port + 2));
    assertThat(unprivileged("server", zooCfg).failed()).contains("its folder must be writable");
  }

  @Test
  void doctorAcceptsAVolumeOfThePodsGroupButNotOneOfEveryones() throws Exception {
    Path volume = Files.createDirectory(folder.resolve("volume"));
    Path zooCfg = readOnlyConfiguration("data", "securekeeper.keyDir=" + volume);
    Files.setAttribute(volume, "unix:mode", 02775);
    assertThat(securekeeper("doctor", zooCfg).ok()).contains("is shared with the group");
    Files.setAttribute(volume, "unix:mode", 02777);
    assertThat(securekeeper("doctor", zooCfg).failed()).contains("a folder inside it");
  }

  @Test
  void theServerJarStartsThroughZooKeepersOwnMainClassesAndIgnoresAnotherFactory()
      throws Exception {
    try (Ensemble ensemble =
        new Ensemble(
            folder,
            1,
            Options.of("serverCnxnFactory=org.apache.zookeeper.server.NIOServerCnxnFactory"))) {
      ensemble.stop();
      for (String main : List.of("ZooKeeperServerMain", "quorum.QuorumPeerMain")) {
        ProcessBuilder java =
            Product.zooKeeper(
                Product.DIST.resolve("lib/securekeeper-server-3.9.6.jar"),
                List.of(),
                "org.apache.zookeeper.server." + main,
                ensemble.host(1).resolve("zoo.cfg"));
        java.environment().put("LD_PRELOAD", System.getenv("LD_PRELOAD"));
        Process server = Product.start(java, ensemble.host(1).resolve("server.log"));
        ensemble.awaitServing(1);
        try (ZooKeeper zk = ensemble.connect()) {
          assertThat(zk.create("/" + main, null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL))
              .startsWith("/" + main + "000");
        }
        Product.stop(server.toHandle());
      }
    }
  }
}
