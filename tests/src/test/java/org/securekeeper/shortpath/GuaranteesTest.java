package org.securekeeper.shortpath;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SyncRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;

/** ZooKeeper's guarantees hold for reads that an event loop answers while others write. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GuaranteesTest {
  enum Role {
    LEADER,
    FOLLOWER;

    int replica() {
      return this == LEADER ? leader : leader % 3 + 1;
    }
  }

  @TempDir static Path folder;
  static Ensemble ours;
  static int leader;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder, 3, Options.of());
    leader = ours.leader();
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static Wire connect(Role role) throws Exception {
    return new Wire(ours, role.replica());
  }

  /** Without such reads, a test would only show that stock's path is right. */
  private static AutoCloseable expectShortReads(Role role, int atLeast) throws Exception {
    long before = ours.metric(role.replica(), "securekeeper_short_reads");
    return () ->
        assertThat(ours.metric(role.replica(), "securekeeper_short_reads") - before)
            .isGreaterThanOrEqualTo(atLeast);
  }

  @ParameterizedTest
  @EnumSource
  void aReadNeverPassesAnEarlierRequestOfItsConnection(Role role) throws Exception {
    try (var counted = expectShortReads(role, 100)) {
      Bursts.assertInOrder(ours, role.replica());
    }
  }

  @Test
  void afterASyncAFollowerShowsWhatTheLeaderHasAcknowledged() throws Exception {
    try (var counted = expectShortReads(Role.FOLLOWER, 100);
        Wire writer = connect(Role.LEADER);
        Wire reader = connect(Role.FOLLOWER)) {
      writer.create("/synced", 4, 0);
      for (int number = 1; number <= 300; number++) {
        writer.set("/synced", number);
        reader.call(OpCode.sync, new SyncRequest("/synced"));
        assertThat(reader.get("/synced").number()).isEqualTo(number);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void anEventComesAfterItsWatchIsSetAndBeforeTheDataThatItAnnounces(Role role) throws Exception {
    String path = "/watched-" + role;
    AtomicInteger number = new AtomicInteger();
    try (var counted = expectShortReads(role, 1000);
        Wire writer = connect(role);
        Crowd writing = new Crowd()) {
      writer.create(path, 4, 0);
      writing.untilClosed(() -> writer.set(path, number.incrementAndGet()));
      try (Crowd readers = new Crowd()) {
        for (int i = 0; i < 4; i++) {
          readers.once(() -> watchForChanges(role, path));
        }
      }
    }
  }

  private static void watchForChanges(Role role, String path) throws Exception {
    try (Wire reader = connect(role)) {
      for (int round = 0; round < 250; round++) {
        int watched = reader.call(OpCode.getData, new GetDataRequest(path, true)).number();
        while (true) {
          reader.send(OpCode.getData, new GetDataRequest(path, false));
          Wire.Message next = reader.receive();
          if (next.isEvent()) {
            assertThat(reader.receive().number()).as("after the event").isGreaterThan(watched);
            break;
          }
          assertThat(next.number()).as("before the event").isEqualTo(watched);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void noReadShowsPartOfAMulti(Role role) throws Exception {
    String parent = "/swapped-" + role;
    int children = 50;
    try (var counted = expectShortReads(role, 100);
        Wire writer = connect(role);
        Wire reader = connect(role);
        Crowd reading = new Crowd()) {
      writer.create(parent, 4, 0);
      for (int round = 0; round < 100; round++) {
        List<Op> swap = new ArrayList<>();
        for (int i = round * children; i < (round + 1) * children; i++) {
          swap.add(Op.create(parent + "/" + i, null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
          if (round > 0) {
            swap.add(0, Op.delete(parent + "/" + (i - children), -1));
          }
        }
        assertThat(writer.call(OpCode.multi, new MultiOperationRecord(swap)).header().getErr())
            .isZero();
        if (round == 0) {
          reading.untilClosed(() -> assertThat(list(reader, parent)).hasSize(children));
        }
      }
    }
  }

  private static List<String> list(Wire reader, String parent) throws IOException {
    return reader
        .call(OpCode.getChildren, new GetChildrenRequest(parent, false))
        .body(new GetChildrenResponse())
        .getChildren();
  }

  @ParameterizedTest
  @EnumSource
  void readsAloneKeepASessionAliveWhileASilentOneExpires(Role role) throws Exception {
    String path = "/alive-" + role;
    try (var counted = expectShortReads(role, 10);
        Wire reader = new Wire(ours, role.replica(), 3000);
        Wire silent = new Wire(ours, role.replica(), 5000)) {
      reader.create(path, 4, 1);
      silent.create(path + "-silent", 4, 1);
      await().ignoreNoExceptions().until(() -> reader.get(path + "-silent").header().getErr() != 0);
      assertThat(reader.get(path).number()).isZero();
      assertThatThrownBy(() -> silent.get(path)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void theLeaderAnswersNoReadOfASessionThatHasMoved() throws Exception {
    try (var counted = expectShortReads(Role.LEADER, 10);
        Wire owner = connect(Role.LEADER)) {
      owner.create("/moving", 4, 0);
      for (int round = 0; round < 10; round++) {
        AtomicBoolean moved = new AtomicBoolean();
        try (Wire old = connect(Role.LEADER);
            Crowd reading = new Crowd()) {
          assertThat(List.of(old.get("/moving").number(), old.get("/moving").number()))
              .containsOnly(0);
          reading.once(() -> readUntilClosed(old, "/moving", moved));
          old.moveTo(ours, Role.FOLLOWER.replica()).close();
          moved.set(true);
        }
      }
    }
  }

  /**
   * The leader guesses their numbers ahead, and a create of another kind, or one that fails, upsets
   * that.
   */
  @ParameterizedTest
  @EnumSource
  void pipelinedSequentialCreatesGetZooKeepersNumbersAndTheirOwnData(Role role) throws Exception {
    String parent = "/queue-" + role;
    Random random = new Random(1);
    try (Wire client = connect(role)) {
      client.create(parent, 4, 0);
      List<String> names = new ArrayList<>();
      for (int i = 0, children = 0; i < 500; i++) {
        int pick = random.nextInt(10);
        String path = parent + (pick == 0 ? "/plain-" + i : "/n-");
        List<ACL> acl = pick == 1 ? List.of() : OPEN_ACL_UNSAFE;
        client.send(
            OpCode.create, new CreateRequest(path, Wire.data(i, 4), acl, pick == 0 ? 0 : 2));
        names.add(pick == 1 ? null : pick == 0 ? path : path + "%010d".formatted(children));
        children += pick == 1 ? 0 : 1;
      }
      for (String name : names) {
        Wire.Message reply = client.receive();
        boolean made = reply.header().getErr() == 0;
        assertThat(made ? reply.body(new CreateResponse()).getPath() : null).isEqualTo(name);
      }
      for (int i = 0; i < names.size(); i++) {
        if (names.get(i) != null) {
          assertThat(client.get(names.get(i)).number()).isEqualTo(i);
        }
      }
    }
  }

  /** A replica that stops applies its whole log, and so also what was never committed. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aReplicaThatStopsServingFallsSilentAndShowsNothingUncommitted() throws Exception {
    List<Integer> followers = IntStream.rangeClosed(1, 3).filter(k -> k != leader).boxed().toList();
    AtomicBoolean stopped = new AtomicBoolean();
    try (Wire writer = connect(Role.LEADER);
        Crowd readers = new Crowd()) {
      writer.create("/last", 4, 0);
      writer.call(OpCode.sync, new SyncRequest("/last"));
      for (int i = 0; i < 4; i++) {
        Wire reader = connect(Role.LEADER);
        readers.once(() -> readUntilClosed(reader, "/last", stopped));
      }
      try {
        for (int k : followers) {
          Product.run(Product.process("sh", "-c", "kill -STOP " + ours.pid(k))).ok();
        }
        long proposed = ours.metric(leader, "proposal_count");
        writer.send(OpCode.setData, new SetDataRequest("/last", Wire.data(1, 4), -1));
        await().until(() -> ours.metric(leader, "proposal_count") > proposed);
        long reads = ours.metric(leader, "securekeeper_short_reads");
        await().until(() -> ours.metric(leader, "securekeeper_short_reads") > reads + 100);
      } finally {
        followers.forEach(k -> ProcessHandle.of(ours.pid(k)).ifPresent(Product::stop));
      }
      await().until(() -> ours.word(leader, "srvr").contains("not currently serving"));
      stopped.set(true);
      assertThatThrownBy(writer::receive).isInstanceOf(IOException.class);
    }
  }

  /** Each answer must be the node's first value, and to a request from before the stop. */
  private static void readUntilClosed(Wire reader, String path, AtomicBoolean stopped) {
    assertThatThrownBy(
            () -> {
              try (reader) {
                while (true) {
                  boolean sentAfterTheStop = stopped.get();
                  assertThat(reader.get(path).number()).isZero();
                  assertThat(sentAfterTheStop).isFalse();
                }
              }
            })
        .isInstanceOf(IOException.class);
  }
}
