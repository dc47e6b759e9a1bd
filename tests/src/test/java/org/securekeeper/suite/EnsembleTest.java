package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.kit.Product.securekeeper;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.client.AttestedSslContext;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostScan;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Server;
import org.securekeeper.kit.Stock;
import org.securekeeper.owner.internal.folder.ClientFolder;

/** Real clients on three replicas, beside stock ZooKeeper. */
class EnsembleTest {
  @TempDir static Path folder;
  static Ensemble ours;
  static Stock stock;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder.resolve("a folder é"), 3, Options.of());
    stock = new Stock(folder.resolve("stock"), Options.of());
  }

  @AfterAll
  static void stop() {
    ours.close();
    stock.close();
  }

  private static List<String> javaClientResults(Credentials credentials, String address)
      throws Exception {
    List<String> results = new ArrayList<>();
    BlockingQueue<WatchedEvent> events = new LinkedBlockingQueue<>();
    try (ZooKeeper zk = credentials.connect(address)) {
      Stat stat = new Stat();
      results.add(zk.create("/java", null, OPEN_ACL_UNSAFE, PERSISTENT));
      results.add(
          zk.create("/java/größe 名", new byte[0], OPEN_ACL_UNSAFE, EPHEMERAL, stat)
              + stat.getDataLength());
      results.add(
          zk.create(
                  "/java/n-", "five!".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL, stat)
              + stat.getDataLength());
      results.add(zk.create("/java/", new byte[] {0}, OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL));
      for (String path : List.of("/java", "/java/größe 名", "/java/n-0000000001")) {
        results.add(Arrays.toString(zk.getData(path, events::add, stat)) + stat.getDataLength());
        results.add("length " + zk.exists(path, false).getDataLength());
      }
      results.add(zk.getChildren("/java", events::add).stream().sorted().toList().toString());
      results.add(zk.getChildren("/java", false, stat).size() + " of " + stat.getNumChildren());
      results.add("length " + zk.setData("/java/größe 名", new byte[300], 0).getDataLength());
      zk.sync("/java");
      zk.delete("/java/n-0000000001", 0);
      for (int i = 0; i < 3; i++) {
        WatchedEvent event = events.poll(30, TimeUnit.SECONDS);
        results.add(event.getType() + " " + event.getPath());
      }
      assertThatThrownBy(() -> zk.delete("/java", -1))
          .isInstanceOf(KeeperException.NotEmptyException.class);
    }
    try (ZooKeeper zk = credentials.connect(address + "/java")) {
      results.add("after close " + zk.getChildren("/", false));
      results.add(zk.create("/in chroot", null, OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL));
    }
    try (ZooKeeper zk = credentials.connect(address)) {
      zk.delete("/java", -1);
    }
    return results;
  }

  @Test
  void theJavaClientGetsStocksResultsFromEachReplica() throws Exception {
    List<String> expected = javaClientResults(stock.credentials(), stock.connectString());
    assertThat(expected)
        .contains("null0", "[]0", "/java/n-00000000015", "NodeDataChanged /java/größe 名");
    for (int k = 1; k <= 3; k++) {
      assertThat(javaClientResults(ours.credentials(), ours.address(k))).isEqualTo(expected);
    }
  }

  @Test
  void kazooGetsStocksResultsFromEachReplica() throws Exception {
    String script = "tests/src/test/python/kazoo_operations.py";
    String expected =
        Product.python(script, stock.credentials().folder(), stock.connectString()).ok();
    assertThat(expected).contains("None 0", "b'' 0", "CHANGED");
    for (int k = 1; k <= 3; k++) {
      assertThat(Product.python(script, ours.credentials().folder(), ours.address(k)).ok())
          .isEqualTo(expected);
    }
  }

  @Test
  void kazooReadsHoweverTheRecordsAreSplit() throws Exception {
    assertThat(
            Product.python(
                    "tests/src/test/python/kazoo_split_records.py",
                    ours.credentials().folder(),
                    ours.port())
                .ok())
        .contains("10 of 10");
  }

  @Test
  void kazooReadsAllOfABatchWithoutWaitingForMore() throws Exception {
    String script = "tests/src/test/python/kazoo_batches.py";
    for (Server server : List.of(stock, ours)) {
      assertThat(Product.python(script, server.credentials().folder(), server.connectString()).ok())
          .contains("1 event, 100 answers, 0 stalls");
    }
  }

  private static Set<String> storeAndScan(Server server) throws Exception {
    try (ZooKeeper zk = server.connect()) {
      zk.addAuthInfo("digest", "user:canary-password".getBytes(UTF_8));
      zk.create("/canary-name", "canary-payload".getBytes(UTF_8), CREATOR_ALL_ACL, PERSISTENT);
      String deleted =
          zk.create(
              "/canary-deleted-name",
              "canary-deleted-payload".getBytes(UTF_8),
              OPEN_ACL_UNSAFE,
              PERSISTENT_SEQUENTIAL);
      zk.getData("/canary-name", true, null);
      zk.delete(deleted, -1);
      String hash =
          DigestAuthenticationProvider.generateDigest("user:canary-password").split(":")[1];
      return HostScan.find(
          server,
          "canary-name",
          "canary-payload",
          "canary-deleted-name",
          "canary-deleted-payload",
          "canary-password",
          hash);
    }
  }

  @Test
  void noHostHoldsACanaryThatTheSameScanFindsOnStock() throws Exception {
    assertThat(storeAndScan(stock))
        .contains(
            "canary-name in log.1",
            "canary-payload in log.1",
            "canary-deleted-name in log.1",
            "canary-deleted-payload in log.1")
        .contains("canary-name in heap.hprof", "canary-payload in heap.hprof")
        .anyMatch(find -> find.endsWith("= in log.1"));
    assertThat(storeAndScan(ours)).isEmpty();
  }

  @Test
  void aFailedMultiIsRolledBackWithStocksErrors() throws Exception {
    for (Server server : List.of(stock, ours)) {
      try (ZooKeeper zk = server.connect()) {
        List<Op> ops =
            List.of(
                Op.create("/multi", null, OPEN_ACL_UNSAFE, PERSISTENT),
                Op.check("/multi", 7),
                Op.create("/multi/x", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL));
        assertThatThrownBy(() -> zk.multi(ops))
            .isInstanceOfSatisfying(
                KeeperException.class,
                e ->
                    assertThat(e.getResults())
                        .extracting(r -> ((OpResult.ErrorResult) r).getErr())
                        .containsExactly(0, -103, -2));
        zk.multi(
            List.of(
                ops.get(0),
                ops.get(2),
                Op.create(
                    "/multi/x0000000000/child", new byte[] {9}, OPEN_ACL_UNSAFE, PERSISTENT)));
        assertThat(zk.getData("/multi/x0000000000/child", false, null)).containsExactly(9);
      }
    }
  }

  @Test
  void aSessionMovesToAnotherReplicaWithItsEphemerals() throws Exception {
    try (RawClient first = ours.raw();
        RawClient second = new RawClient(ours.credentials().sslContext(true), ours.port(2))) {
      assertThat(first.call(OpCode.create, new CreateRequest("/moving", null, OPEN_ACL_UNSAFE, 1)))
          .isZero();
      long id = first.session().getSessionId();
      assertThat(second.connect(id, first.session().getPasswd()).getSessionId()).isEqualTo(id);
      assertThat(second.call(OpCode.setData, new SetDataRequest("/moving", new byte[1], -1)))
          .isZero();
      first.send(
          RawClient.encode(
              new RequestHeader(2, OpCode.setData), new SetDataRequest("/moving", null, -1)));
      assertThat(first.receive())
          .as("the old connection")
          .satisfiesAnyOf(
              reply -> assertThat(reply).isNull(),
              reply -> assertThat(ByteBuffer.wrap(reply).getInt(12)).isEqualTo(-118));
    }
  }

  @Test
  void curatorFollowsTheConfigNodeAfterItsSessionExpires() throws Exception {
    try (CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(ours.address(1))
            .zkClientConfig(ours.credentials().config())
            .retryPolicy(new RetryForever(100))
            .build()) {
      curator.start();
      await()
          .until(
              () ->
                  curator.getZookeeperClient().getCurrentConnectionString().split(",").length == 3
                      || curator.getCurrentConfig().getAllMembers().size() == 3);
      ZooKeeper expired = curator.getZookeeperClient().getZooKeeper();
      expired.getTestable().injectSessionExpiration();
      assertThat(curator.create().forPath("/curator")).isEqualTo("/curator");
      assertThat(curator.getZookeeperClient().getZooKeeper()).isNotSameAs(expired);
      assertThat(curator.getZookeeperClient().getCurrentConnectionString().split(",")).hasSize(3);
    }
  }

  @Test
  void theShellRunsZooKeepersCommands() throws Exception {
    Object[] shell = {
      "shell", "--client", ours.credentials().folder(), "--server", ours.address(2)
    };
    Callable<String> create =
        () ->
            securekeeper(
                    Stream.concat(Stream.of(shell), Stream.of("create", "-s", "/shell", "typed"))
                        .toArray())
                .ok();
    String path = create.call().replaceAll("(?s).*Created (\\S+).*", "$1");
    assertThat(
            securekeeper(Stream.concat(Stream.of(shell), Stream.of("get", "-s", path)).toArray())
                .ok())
        .contains("typed", "dataLength = 5");
  }

  @Test
  void aClientCanCheckTheEnclaveItself() throws Exception {
    String entry = securekeeper("measure").ok().replaceAll("(?s).*entry +(\\w+).*", "$1");
    ZKClientConfig config = ours.credentials().config();
    config.setProperty("zookeeper.ssl.context.supplier.class", AttestedSslContext.class.getName());
    var before = (Properties) System.getProperties().clone();
    try {
      System.getProperties().putAll(ClientFolder.read(ours.credentials().folder()));
      System.setProperty("securekeeper.client.insecurePlatform", "true");
      System.setProperty("securekeeper.client.measurements", entry);
      Credentials.connect(ours.connectString(), event -> {}, config, false).close();
      System.setProperty("securekeeper.client.measurements", "0".repeat(64));
      try (RawClient client = new RawClient(new AttestedSslContext().get(), ours.port())) {
        assertThatThrownBy(client.socket::startHandshake).hasMessageContaining("measurement");
      }
    } finally {
      System.setProperties(before);
    }
  }

  @Test
  void thePlatformShowsAtStartUpAndInMetrics() throws Exception {
    assertThat(ours.devOutput()).contains("on platform " + Product.platform());
    assertThat(ours.log(1)).contains("SecureKeeper on platform " + Product.platform());
    assertThat(ours.metric(1, "securekeeper_insecure_platform"))
        .isEqualTo(Product.platform().equals("HW") ? 0 : 1);
  }
}
