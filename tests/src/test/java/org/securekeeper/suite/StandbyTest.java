package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.cli.SetQuotaCommand;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;
import org.securekeeper.protocol.internal.files.Tail;

/** A replica with a base serves nothing before the right tail, and then all that stock had. */
class StandbyTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final List<String> FEATURES =
      List.of("extendedTypesEnabled=true", "enforceQuota=true");

  private static final String KEEP_CONTAINERS = "-Dznode.container.checkIntervalMs=3600000";

  @TempDir Path folder;
  private final int port = Ports.block();
  private Process server;

  @AfterEach
  void stop() {
    if (server != null) {
      Product.stop(server.toHandle());
    }
  }

  private Path at(String name) {
    return folder.resolve(name);
  }

  private Product.Result asOwner(Object... arguments) throws Exception {
    return Build.TODAY.runBriefly(
        Stream.concat(Stream.of(arguments), Stream.of("--owner", at("owner"))).toArray());
  }

  private Product.Result excerpt(Stock stock, boolean stopped) throws Exception {
    Path zooCfg = stock.host(1).resolve("zoo.cfg");
    List<Object> words =
        new ArrayList<>(
            List.of("backup", "--since", at("base"), "--from", zooCfg, "--to", at("in/1")));
    if (stopped) {
      words.add("--stopped");
    }
    return Product.securekeeper(words.toArray());
  }

  private Product.Result importTail(Object... more) throws Exception {
    Stream<Object> words =
        Stream.of("import", "--tail-of", at("base"), "--from", at("in"), "--to", at("tail"));
    return asOwner(Stream.concat(words, Stream.of(more)).toArray());
  }

  /** Imports a base halfway through a history, and returns what stock has at the end. */
  private Map<String, String> makeBaseAndTail() throws Exception {
    RandomHistory history = new RandomHistory(SEED);
    List<String> lines = new ArrayList<>(FEATURES);
    lines.add("snapCount=200");
    Map<String, String> expected;
    Stock stock = new Stock(at("stock"), new Options(lines, List.of(KEEP_CONTAINERS)));
    try (stock;
        ZooKeeper zk = stock.connect()) {
      history.write(zk, 300);
      zk.create("/closed later", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      asOwner("import", "--as-base", "--from", stock.host(1).resolve("data"), "--to", at("base"))
          .ok();
      zk.create("/limited", null, OPEN_ACL_UNSAFE, PERSISTENT);
      StatsTrack quota = new StatsTrack();
      quota.setCountHardLimit(1);
      SetQuotaCommand.createQuota(zk, "/limited", quota);
      zk.close();
      for (int session = 0; session < 3; session++) {
        try (ZooKeeper another = stock.connect()) {
          history.write(another, 300);
        }
      }
      expected = MigrationTest.view(stock::connect);
      assertThat(excerpt(stock, true).failed()).contains("ZooKeeper may still run");
      assertThat(at("in/1")).doesNotExist();
    }
    excerpt(stock, false).ok();
    assertThat(importTail().failed()).contains("made with --stopped");
    excerpt(stock, true).ok();
    assertThat(importTail("--without", 0).failed()).contains("--without leaves fewer");
    importTail().ok();
    assertThat(importTail().failed()).contains("exists");
    return expected;
  }

  private void start() throws Exception {
    stop();
    Files.deleteIfExists(at("log"));
    server =
        Product.start(
            Product.command("server", "--standby-port", port + 1, at("zoo.cfg")), at("log"));
  }

  private void awaitLog(String text) {
    Product.await().untilAsserted(() -> assertThat(Product.read(at("log"))).contains(text));
  }

  private void refuseWrongTails(Path place) throws Exception {
    byte[] bytes = Files.readAllBytes(at("tail"));
    Files.write(place, Arrays.copyOf(bytes, bytes.length / 2));
    awaitLog("is cut short");
    Tail tail = Tail.read(at("tail"));
    new Tail("0".repeat(32), tail.epoch(), tail.first(), tail.last(), tail.log()).write(place);
    awaitLog("the tail of another base");
    try (ServerSocket stockIsBack = Ports.bind(port)) {
      Files.write(place, bytes);
      awaitLog("ZooKeeper may still run. Cannot listen on port " + stockIsBack.getLocalPort());
    }
    assertThat(place).doesNotExist();
  }

  @Test
  void baseAndTailAreWhatStockHadAndNothingLessIsServed() throws Exception {
    asOwner("init", "--no-passphrase", "--insecure-platform").ok();
    asOwner("client", "add", "dev", "--out", at("client")).ok();
    Map<String, String> expected = makeBaseAndTail();
    assertThat(expected).hasSizeGreaterThan(50).doesNotContainKey("/closed later");
    assertThat(Build.TODAY.runBriefly("restore", "--from", at("base"), "--to", at("no")).failed())
        .contains("is the base of a migration");

    List<String> lines = new ArrayList<>(Options.BASE);
    lines.addAll(FEATURES);
    lines.addAll(List.of("dataDir=" + at("base"), "dataLogDir=" + at("logs")));
    lines.addAll(List.of("clientPortAddress=127.0.0.1", "clientPort=" + port));
    Files.write(at("zoo.cfg"), lines);
    start();
    awaitLog("Waiting for keys");
    asOwner("provision", "127.0.0.1:" + (port + 1)).ok();
    Path place = at("base").resolve(Tail.NAME);
    refuseWrongTails(place);

    start();
    awaitLog("The base is loaded");
    assertThat(asOwner("status").failed()).contains("waiting-for-tail");

    // As a crash leaves it between writing the log and changing the mark.
    stop();
    Tail tail = Tail.read(Files.copy(at("tail"), place));
    Files.write(at("logs/version-2/log." + Long.toHexString(tail.first())), tail.log());
    start();
    awaitLog("Took the tail");
    Credentials client = new Credentials(at("client"));
    assertThat(MigrationTest.view(() -> client.connect("127.0.0.1:" + port))).isEqualTo(expected);
    try (ZooKeeper zk = client.connect("127.0.0.1:" + port)) {
      assertThatThrownBy(() -> zk.create("/limited/x", null, OPEN_ACL_UNSAFE, PERSISTENT))
          .isInstanceOf(KeeperException.QuotaExceededException.class);
    }
    assertThat(at("base/securekeeper.complete")).as("the logs are elsewhere").doesNotExist();
  }
}
