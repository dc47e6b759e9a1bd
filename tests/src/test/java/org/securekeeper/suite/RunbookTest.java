package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.StockEnsemble;
import org.securekeeper.owner.Pem;

/** Runs the commands of docs/migration.md on a stock ensemble, while a client keeps writing. */
class RunbookTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n# On ([^\n]*)\n(.*?)```");
  private static final String STORE_PASSWORD = "changeit";
  private static final int OWNER = 0;
  private static final int CLIENT = 4;

  /** Stands for a service manager's stop command. */
  private static final String STOP =
      "kill \"$(cat \"$1\")\"; while kill -0 \"$(cat \"$1\")\" 2>/dev/null; do sleep 0.05; done";

  private record Block(String where, String script) {}

  private record Job(Process process, Path log) {
    String finish() {
      Product.await().until(() -> !process.isAlive());
      return new Product.Result(process.exitValue(), Product.read(log)).ok();
    }
  }

  @TempDir Path folder;
  private final List<Block> blocks = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();
  private StockEnsemble stock;
  private int spare;

  @AfterEach
  void stopAll() {
    processes.forEach(process -> Product.stop(process.toHandle()));
  }

  /** The owner's, one of the hosts 1 to 3, or the client's. */
  private Path home(int machine) throws IOException {
    return Files.createDirectories(folder.resolve("machine-" + machine));
  }

  private Job start(int machine, String script) throws IOException {
    ProcessBuilder shell = Product.process("sh", "-euc", script).directory(home(machine).toFile());
    Map<String, Object> variables = new HashMap<>();
    for (int id = 1; id <= 3; id++) {
      variables.put("ZK" + id, StockEnsemble.address(id));
    }
    variables.putAll(Map.of("ID", machine, "PORT", stock.port, "SPARE", spare));
    variables.putAll(Map.of("OLD", stock.dataDir(machine), "OLD_CFG", stock.zooCfg(machine)));
    variables.putAll(Map.of("STOP_OLD", "sh ../stop old.pid", "STOP_NEW", "sh ../stop new.pid"));
    variables.putAll(Map.of("DISABLE_NEW", "rm enabled", "OLD_CERTS", "old-certs"));
    variables.put("OLD_CA", stock.caFile());
    variables.put("START_OLD", String.join(" ", stock.server(machine).command()));
    variables.putAll(Map.of("CLIENT_CA", stock.caFile(), "STORE_PASSWORD", STORE_PASSWORD));
    variables.putAll(
        Map.of("SHARED", folder.resolve("shared"), "PRIVATE", folder.resolve("private")));
    String platform = Product.platform().equals("HW") ? "" : "--insecure-platform";
    variables.put("PLATFORM", platform + " --no-passphrase"); // which saves seconds of scrypt
    variables.put("SECUREKEEPER_JVM_FLAGS", Build.TODAY.jvmFlags());
    variables.put(
        "PATH",
        Product.DIST.resolve("bin") + ":" + Product.jdkTool("") + ":" + System.getenv("PATH"));
    variables.forEach((name, value) -> shell.environment().put(name, value.toString()));
    Path log = Files.createTempFile(home(machine), "output", "");
    processes.add(Product.start(shell, log));
    return new Job(processes.get(processes.size() - 1), log);
  }

  /** The script of the next block, which must be meant for {@code where}. */
  private String next(String where) {
    assertThat(blocks.get(0).where()).as(blocks.get(0).script()).isEqualTo(where);
    return blocks.remove(0).script();
  }

  /** On all these machines at once. */
  private String run(String where, int... machines) throws IOException {
    String script = next(where);
    List<Job> jobs = new ArrayList<>();
    for (int machine : machines) {
      jobs.add(start(machine, script));
    }
    return jobs.stream().map(Job::finish).collect(Collectors.joining());
  }

  private String asOwner() throws IOException {
    return run("the owner's machine", OWNER);
  }

  private String onEachHost() throws IOException {
    return run("each host", 1, 2, 3);
  }

  private List<Job> startServers(String command, String pidFile) throws IOException {
    List<Job> servers = new ArrayList<>();
    for (int id = 1; id <= 3; id++) {
      servers.add(start(id, "echo $$ > " + pidFile + "; exec " + command));
    }
    return servers;
  }

  /** Replaces both of the client's trust stores, and returns Java's. */
  private Path trustOnly(Path ca) throws Exception {
    Files.writeString(home(CLIENT).resolve("ca.pem"), Product.read(ca));
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("only", Pem.certificates(ca).get(0));
    Path storeFile = home(CLIENT).resolve("truststore.p12");
    try (OutputStream out = Files.newOutputStream(storeFile)) {
      store.store(out, STORE_PASSWORD.toCharArray());
    }
    return storeFile;
  }

  /** A key on an old host, whose certificate is good for a client too, as one for quorum TLS is. */
  private Credentials revokeOldServer() throws Exception {
    Pki server = stock.ca.issue("CN=zk1", Pki.Terms.CLIENT);
    Path certificates = Files.createDirectory(home(OWNER).resolve("old-certs"));
    Files.writeString(certificates.resolve("zk1.pem"), server.certificatesPem());
    asOwner();
    return server.credentials(home(1).resolve("tls"), home(OWNER).resolve("owner/server-ca.pem"));
  }

  private void assertRevoked(Credentials credentials) throws Exception {
    try (Socket socket =
        credentials
            .sslContext(true)
            .getSocketFactory()
            .createSocket(StockEnsemble.address(1), stock.port)) {
      socket.setSoTimeout(30_000);
      assertThatThrownBy(() -> socket.getInputStream().read())
          .hasMessageContaining("certificate_revoked");
    }
  }

  /** A client of the company's, with both kinds of trust store, which the runbook extends. */
  private ZKClientConfig prepareClient() throws Exception {
    Credentials client =
        stock.ca.issue("CN=billing", Pki.Terms.CLIENT).credentials(home(CLIENT), stock.caFile());
    Path storeFile = trustOnly(stock.caFile());
    Files.copy(home(OWNER).resolve("owner/server-ca.pem"), home(CLIENT).resolve("server-ca.pem"));
    run("each client", CLIENT);
    assertThat(Pem.certificates(home(CLIENT).resolve("ca.pem"))).hasSize(2);

    ZKClientConfig config = client.config();
    config.setProperty("zookeeper.ssl.trustStore.location", storeFile.toString());
    config.setProperty("zookeeper.ssl.trustStore.password", STORE_PASSWORD);
    config.setProperty("zookeeper.ssl.hostnameVerification", "false"); // stock's names one host
    return config;
  }

  /** The leader stops first, so that the others elect a new one and the tail spans two epochs. */
  private void switchOver(Load load) throws Exception {
    int leader = StockEnsemble.awaitLeader(stock.port + 1);
    Job owner = start(OWNER, next("the owner's machine"));
    Product.await().until(() -> Product.read(owner.log()).contains("waiting for excerpts"));
    String script = next("each host");
    List<Job> hosts = new ArrayList<>(List.of(start(leader, script)));
    Product.await().until(() -> Product.read(hosts.get(0).log()).contains("Wrote an excerpt"));
    load.awaitMore(20);
    int[] others = allBut(leader);
    hosts.add(start(others[0], script));
    Product.await().until(() -> Product.read(owner.log()).contains("[" + others[1] + "] to stop"));
    assertThat(folder.resolve("shared/tail")).as("a majority is not enough").doesNotExist();
    hosts.add(start(others[1], script));
    assertThat(owner.finish())
        .contains("transactions of replica")
        .doesNotContain("replica " + leader);
    hosts.forEach(Job::finish);
    assertThat(asOwner()).contains("leader", "follower");
  }

  private static int[] allBut(int id) {
    return new int[] {id % 3 + 1, (id + 1) % 3 + 1};
  }

  private static void assertNothingLost(ZooKeeper zk, Load load) throws Exception {
    load.awaitMore(20);
    for (var write : Map.copyOf(load.acknowledged).entrySet()) {
      assertThat(zk.getData(write.getKey(), false, null))
          .asString(UTF_8)
          .isEqualTo(write.getValue());
    }
    assertThat(load.faults).allMatch("CONNECTIONLOSS"::equals);
    assertThat(zk.exists("/ephemeral", false).getEphemeralOwner()).isEqualTo(zk.getSessionId());
  }

  private List<Path> filesWithPlaintext(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && Product.read(file).contains("canary"))
          .toList();
    }
  }

  @Test
  void aSessionAndEveryWriteSurviveTheWayThereAndBack() throws Exception {
    BLOCK
        .matcher(Product.read(Product.ROOT.resolve("docs/migration.md")))
        .results()
        .forEach(match -> blocks.add(new Block(match.group(1), match.group(2))));
    stock = new StockEnsemble(folder.resolve("stock"));
    spare = stock.port + 4;
    Files.createDirectory(folder.resolve("shared"));
    Files.createDirectory(folder.resolve("private"));
    Files.writeString(folder.resolve("stop"), STOP);
    startServers("$START_OLD", "old.pid");
    asOwner();
    Credentials oldServer = revokeOldServer();
    ZKClientConfig config = prepareClient();
    StockEnsemble.awaitLeader(stock.port + 1);

    Queue<WatchedEvent> events = new ConcurrentLinkedQueue<>();
    try (ZooKeeper zk = Credentials.connect(stock.connectString(), events::add, config, false);
        Load load = new Load("/canary-", List.of(zk), Duration.ofMillis(20))) {
      zk.create("/watched", "canary".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
      zk.getData("/watched", true, null);
      load.awaitMore(5);
      run("one host", 1);
      zk.create("/ephemeral", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      assertThat(asOwner()).contains("a base of");
      onEachHost();
      List<Job> servers = startServers(next("each host"), "new.pid");
      asOwner();
      assertThat(onEachHost()).contains("good only for import --dry-run");
      assertThat(asOwner()).contains("Would write");

      switchOver(load);
      assertRevoked(oldServer);
      assertNothingLost(zk, load);
      assertThat(events).noneMatch(event -> event.getPath() != null);
      zk.setData("/watched", null, 0);
      Product.await().until(() -> events.stream().anyMatch(e -> "/watched".equals(e.getPath())));
      for (Job server : servers) {
        assertThat(Product.read(server.log()))
            .containsOnlyOnce("Took the tail")
            .doesNotContain("Reading snapshot", "Snapshotting", "igests are not matching");
      }

      assertThat(filesWithPlaintext(folder)).isNotEmpty();
      onEachHost();
      asOwner();
      assertThat(filesWithPlaintext(folder)).isEmpty();

      trustOnly(home(CLIENT).resolve("server-ca.pem"));
      run("each client", CLIENT);
      assertThat(Pem.certificates(home(CLIENT).resolve("ca.pem")))
          .contains(stock.ca.chain().get(0));
      for (int id = 1; id <= 3; id++) {
        Files.createFile(home(id).resolve("enabled"));
      }

      int leader = StockEnsemble.awaitLeader(spare);
      run("each follower's host", allBut(leader));
      run("the leader's host", leader);
      asOwner();
      onEachHost();
      onEachHost();
      startServers(next("each host"), "old.pid");
      StockEnsemble.awaitLeader(stock.port + 1);
      assertNothingLost(zk, load);
    }
    for (int id = 1; id <= 3; id++) {
      assertThat(home(id).resolve("enabled")).doesNotExist();
    }
    assertThat(filesWithPlaintext(folder.resolve("private"))).isNotEmpty();
    asOwner();
    assertThat(filesWithPlaintext(folder.resolve("private"))).isEmpty();
    assertThat(blocks).isEmpty();
  }
}
