package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Server;
import org.securekeeper.kit.Stock;

/** Whatever stock accepts still works once encryption has made it many times longer. */
class SizeTest {
  private static final int MAX_BUFFER = 1_048_575;

  @TempDir static Path folder;
  static Ensemble ours;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder.resolve("ours"), 3, Options.of());
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static void createAll(ZooKeeper zk, List<String> paths, CreateMode mode, int batch)
      throws Exception {
    for (int start = 0; start < paths.size(); start += batch) {
      zk.multi(
          paths.subList(start, Math.min(start + batch, paths.size())).stream()
              .map(p -> Op.create(p, null, OPEN_ACL_UNSAFE, mode))
              .toList());
    }
  }

  @Test
  void theLongestFrameWorksAndOneByteMoreClosesTheConnectionAsOnStock() throws Exception {
    try (Stock stock = new Stock(folder.resolve("stock"), Options.of())) {
      for (Server server : List.of(stock, ours)) {
        try (RawClient client = server.raw()) {
          assertThat(
                  client.call(OpCode.create, new CreateRequest("/big", null, OPEN_ACL_UNSAFE, 0)))
              .isZero();
          assertThat(
                  client.call(
                      OpCode.setData, new SetDataRequest("/big", new byte[MAX_BUFFER - 24], -1)))
              .isZero();
          assertThat(client.call(OpCode.getData, new GetDataRequest("/big", false))).isZero();
          // The worst expansion, in a request that fills the frame and is forwarded to the leader.
          String deep = "/a".repeat((MAX_BUFFER - 20) / 2);
          assertThat(client.call(OpCode.setData, new SetDataRequest(deep, null, -1)))
              .isEqualTo(-101);
          client
              .socket
              .getOutputStream()
              .write(ByteBuffer.allocate(4).putInt(MAX_BUFFER + 1).array());
          assertThat(client.receive()).isNull();
        }
        for (int size : List.of(36, 37)) {
          try (RawClient client =
              new RawClient(server.credentials().sslContext(true), server.port())) {
            client.send(
                Arrays.copyOf(
                    RawClient.encode(new ConnectRequest(0, 0, 30_000, 0, new byte[16], false)),
                    size + 8));
            assertThat(client.receive())
                .as("the read-only byte is answered only if it was sent")
                .hasSize(size);
          }
        }
      }
    }
  }

  @Test
  void requestsThatLeaveStockWithALogItCannotLoadAreHarmless() throws Exception {
    try (RawClient client = ours.raw()) {
      assertThat(
              client.call(
                  OpCode.createTTL, new CreateTTLRequest("/ttl", null, OPEN_ACL_UNSAFE, 0, -1)))
          .isEqualTo(-8);
      for (String path : List.of("/q", "/zookeeper/quota/q", "/zookeeper/quota/zookeeper_limits")) {
        assertThat(
                client.call(
                    OpCode.create, new CreateRequest(path, new byte[0], OPEN_ACL_UNSAFE, 0)))
            .isZero();
      }
      for (byte[] value :
          Arrays.asList(
              null, "count=9999999999999999999".getBytes(UTF_8), "junk".getBytes(UTF_8))) {
        assertThat(
                client.call(
                    OpCode.create,
                    new CreateRequest(
                        "/zookeeper/quota/q/zookeeper_stats", value, OPEN_ACL_UNSAFE, 0)))
            .isEqualTo(-8);
      }
    }
  }

  @Test
  void replicasRestartAfterASessionWithManyEphemeralsCloses() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      String parent = "";
      for (String name : "e p h e m e r a l s".split(" ")) {
        parent = zk.create(parent + "/" + name, null, OPEN_ACL_UNSAFE, PERSISTENT);
      }
      List<String> paths =
          IntStream.range(0, 12_000).mapToObj("/e/p/h/e/m/e/r/a/l/s/%016d"::formatted).toList();
      assertThat(paths.get(0)).hasSize(37);
      createAll(zk, paths, EPHEMERAL, 4000);
      assertThat(zk.getEphemerals("/e/p/h/e/m/e/r/a/l/s/00000000000001")).hasSize(100);
    }
    ours.restart();
    try (ZooKeeper zk = ours.connect()) {
      assertThat(zk.getChildren("/e/p/h/e/m/e/r/a/l/s", false)).isEmpty();
    }
  }

  @Test
  void fiftyThousandWatchesSurviveAReconnect() throws Exception {
    BlockingQueue<WatchedEvent> events = new LinkedBlockingQueue<>();
    try (ZooKeeper watching = ours.credentials().connect(ours.address(1));
        ZooKeeper writing = ours.credentials().connect(ours.address(1))) {
      CountDownLatch set = new CountDownLatch(50_000);
      for (int i = 0; i < 50_000; i++) {
        watching.exists(
            "/w" + Integer.toString(i, 36),
            events::add,
            (code, path, context, stat) -> set.countDown(),
            null);
      }
      set.await();
      watching.getTestable().closeSocket();
      writing.create("/wzz", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      await()
          .until(
              () ->
                  events.stream()
                      .anyMatch(
                          e -> e.getType() == EventType.NodeCreated && e.getPath().equals("/wzz")));
    }
  }

  @Test
  void aListingOfSeventeenMegabytesArrivesWhole() throws Exception {
    List<String> names = IntStream.range(0, 8500).mapToObj("%02000d"::formatted).toList();
    try (ZooKeeper zk = ours.connect()) {
      zk.create("/list", null, OPEN_ACL_UNSAFE, PERSISTENT);
      createAll(zk, names.stream().map("/list/"::concat).toList(), EPHEMERAL, 500);
      assertThat(zk.getChildren("/list", false).stream().sorted().toList().equals(names)).isTrue();
    }
  }
}
