package org.securekeeper.tenants;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.tenants.Nodes.errorOf;
import static org.securekeeper.tenants.Nodes.make;
import static org.securekeeper.tenants.Nodes.read;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Tenant;
import org.securekeeper.owner.internal.provider.Provider;

/**
 * Red owns its keys, its super user and all its clients, and turns them on blue and the provider.
 * After each attempt, blue's tree, session and watches must be as they were, on every replica.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HostileTenantTest {
  private static final String SUPER = "super:" + UUID.randomUUID();
  private static final String PROVIDERS = "provider:" + UUID.randomUUID();

  private final Queue<WatchedEvent> bluesEvents = new ConcurrentLinkedQueue<>();
  private Ensemble shared;
  private Tenant red;
  private Tenant blue;
  private ZooKeeperAdmin attacker;
  private ZooKeeper victim;
  private Map<String, String> bluesTree;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Tenant.init(folder, "red", 0);
    Build.TODAY
        .runBriefly(
            "settings",
            "--owner",
            folder.resolve("tenants/red/owner"),
            "superDigest",
            DigestAuthenticationProvider.generateDigest(SUPER))
        .ok();
    Options options =
        Options.of(
            "reconfigEnabled=true",
            "enforceQuota=true",
            "DigestAuthenticationProvider.superDigest="
                + DigestAuthenticationProvider.generateDigest(PROVIDERS));
    shared = new Ensemble(folder, 3, options.sharedBy("red", "blue"));
    red = new Tenant(shared, "red");
    blue = new Tenant(shared, "blue");
    attacker = red.connect();
    attacker.addAuthInfo("digest", SUPER.getBytes(UTF_8));
    victim =
        Credentials.connect(blue.address(1), bluesEvents::add, blue.credentials().config(), false);
    make(victim, "/secret", "blue's");
    make(victim, "/secret/held", CreateMode.EPHEMERAL);
    victim.addWatch("/", AddWatchMode.PERSISTENT_RECURSIVE);
    bluesTree = Nodes.all(victim);
    bluesEvents.clear();
  }

  @AfterEach
  void blueHasNoticedNothing() throws Exception {
    shared
        .asProvider(
            1,
            "limits",
            "red",
            "--nodes",
            100_000,
            "--bytes",
            "256M",
            "--connections",
            1000,
            "--watches",
            100_000,
            "--requests",
            1000,
            "--rate",
            "none")
        .ok();
    Load.catchUp(victim);
    assertThat(Nodes.all(victim)).isEqualTo(bluesTree);
    assertThat(bluesEvents).isEmpty();
    for (int k = 1; k <= 3; k++) {
      assertThat(shared.log(k))
          .doesNotContain("Digests are not matching", "Severe unrecoverable error");
      assertThat(shared.word(k, "srvr")).contains("Zxid: 0x1000"); // so there was no election
    }
  }

  @AfterAll
  void stop() throws Exception {
    attacker.close();
    victim.close();
    shared.close();
  }

  private void limit(Object... options) throws Exception {
    shared
        .asProvider(1, Stream.concat(Stream.of("limits", "red"), Stream.of(options)).toArray())
        .ok();
  }

  @Test
  void noPathLeadsOutOfItsTreeNotEvenForItsSuperUser() throws Exception {
    List<String> paths =
        List.of(
            "/secret",
            "/..",
            "/../blue",
            "/../blue/secret",
            "//blue",
            "/blue",
            "../blue",
            "/tenants",
            "/zookeeper/..",
            "/zookeeper/securekeeper",
            "/zookeeper/quota/secret",
            "/\0");
    try (RawClient raw = red.raw()) {
      for (String path : paths) {
        for (int opcode :
            List.of(
                OpCode.exists,
                OpCode.getData,
                OpCode.getChildren,
                OpCode.getChildren2,
                OpCode.getACL,
                OpCode.getAllChildrenNumber)) {
          assertThat(raw.call(opcode, new ExistsRequest(path, true)))
              .as("%d of %s", opcode, path)
              .isNotZero();
        }
        assertThat(raw.call(OpCode.setData, new SetDataRequest(path, null, -1))).isNotZero();
      }
    }
    assertThat(errorOf(() -> attacker.multi(List.of(Op.delete("/secret/held", -1)))))
        .isEqualTo(Code.NONODE);
    assertThat(attacker.getEphemerals()).isEmpty();
    assertThat(attacker.getAllChildrenNumber("/"))
        .isEqualTo(red.metric(shared.leader(), "nodes") + 3);
    assertThat(attacker.getChildren("/zookeeper", false))
        .containsExactlyInAnyOrder("config", "quota");
    assertThat(errorOf(() -> attacker.delete("/", -1))).isEqualTo(Code.BADARGUMENTS);
    assertThat(errorOf(() -> attacker.delete("/zookeeper/quota", -1))).isEqualTo(Code.BADARGUMENTS);
  }

  @Test
  void itsRootAndItsOwnNodesOfZooKeeperAreItsAlone() throws Exception {
    Stat before = victim.exists("/", false);
    attacker.setACL("/", new ArrayList<>(List.of(new ACL(1, new Id("ip", "192.0.2.1")))), -1);
    attacker.setData("/", "red's".getBytes(UTF_8), -1);
    attacker.setData(
        "/zookeeper/config", "server.1=127.0.0.1:1:2;3\nversion=ff".getBytes(UTF_8), -1);
    Load.catchUp(victim);
    assertThat(victim.exists("/", false)).isEqualTo(before);
    assertThat(before.getCzxid()).isZero();
    assertThat(victim.getACL("/", null)).isEqualTo(OPEN_ACL_UNSAFE);
    assertThat(victim.getConfig(false, null)).isEmpty();
    attacker.setACL("/", OPEN_ACL_UNSAFE, -1);
    try (CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(blue.connectString())
            .zkClientConfig(blue.credentials().config())
            .retryPolicy(new RetryOneTime(1))
            .build()) {
      curator.start();
      curator.sync().forPath("/");
      assertThat(curator.getConfig().forEnsemble()).isEmpty();
      assertThat(curator.getZookeeperClient().getCurrentConnectionString())
          .isEqualTo(blue.connectString());
    }
  }

  @Test
  void itsWatchesHearNothingOfOthers() throws Exception {
    Queue<String> heard = new ConcurrentLinkedQueue<>();
    try (ZooKeeper spy = red.connect(1);
        ZooKeeper other = blue.connect(1)) {
      spy.addWatch(
          "/",
          event -> heard.add(event.getType() + " " + event.getPath()),
          AddWatchMode.PERSISTENT_RECURSIVE);
      other.delete(make(other, "/passing", ""), -1);
      spy.delete(make(spy, "/own", ""), -1);
      await()
          .untilAsserted(
              () -> assertThat(heard).containsExactly("NodeCreated /own", "NodeDeleted /own"));
    }
    await().until(() -> bluesEvents.size() == 2);
    assertThat(bluesEvents).allMatch(event -> event.getPath().equals("/passing"));
    bluesEvents.clear();
  }

  @Test
  void itsQuotasBindAndCountOnlyItself() throws Exception {
    make(attacker, "/quoted", "");
    for (String mirror : List.of("/zookeeper/quota/quoted", "/zookeeper/quota/secret")) {
      make(attacker, mirror, "");
      make(attacker, mirror + "/zookeeper_limits", "count=-1,bytes=-1=;countHardLimit=1");
      make(attacker, mirror + "/zookeeper_stats", "count=0,bytes=0");
    }
    assertThat(errorOf(() -> make(attacker, "/quoted/more", ""))).isEqualTo(Code.QUOTAEXCEEDED);
    assertThat(read(attacker, "/zookeeper/quota/secret/zookeeper_stats")).startsWith("count=0");
    victim.delete(make(victim, "/secret/more", ""), -1);
    assertThat(victim.getChildren("/zookeeper/quota", false)).isEmpty();
    await().until(() -> bluesEvents.size() == 2);
    bluesEvents.clear();
    bluesTree = Nodes.all(victim);
  }

  @Test
  void noPasswordResumesOrEndsAnothersSessionOnAnyReplica() throws Exception {
    long session = victim.getSessionId();
    byte[] stocks = new byte[16];
    new Random(session ^ 0XB3415C00L).nextBytes(stocks);
    assertThat(victim.getSessionPasswd()).isNotEqualTo(stocks);
    for (int k = 1; k <= 3; k++) {
      for (byte[] password :
          List.of(stocks, attacker.getSessionPasswd(), victim.getSessionPasswd(), new byte[0])) {
        try (RawClient raw = new RawClient(red.credentials().sslContext(true), red.port(k))) {
          assertThat(raw.connect(session, password).getSessionId()).isZero();
          assertThat(raw.receive()).isNull();
        }
      }
    }
  }

  @Test
  void anHonestSessionMovesToEveryReplicaWithItsPassword() throws Exception {
    try (RawClient first = blue.raw()) {
      ConnectResponse session = first.session();
      for (int k : List.of(2, 3, 1)) {
        try (RawClient next = new RawClient(blue.credentials().sslContext(true), blue.port(k))) {
          ConnectResponse resumed = next.connect(session.getSessionId(), session.getPasswd());
          assertThat(resumed.getSessionId()).isEqualTo(session.getSessionId());
          assertThat(resumed.getPasswd()).isEqualTo(session.getPasswd());
          assertThat(next.call(OpCode.setData, new SetDataRequest("/secret", null, 99)))
              .isEqualTo(Code.BADVERSION.intValue());
        }
      }
    }
  }

  @Test
  void itHasNoneOfTheProvidersPowers() throws Exception {
    assertThat(errorOf(() -> attacker.reconfigure(null, "3", null, -1, null)))
        .isEqualTo(Code.RECONFIGDISABLED);
    attacker.create(
        "/locked",
        null,
        new ArrayList<>(List.of(new ACL(31, new Id("ip", "192.0.2.1")))),
        CreateMode.PERSISTENT);
    try (ZooKeeper guesser = red.connect()) {
      guesser.addAuthInfo("digest", PROVIDERS.getBytes(UTF_8));
      Load.catchUp(guesser);
      assertThat(errorOf(() -> guesser.getData("/locked", false, null))).isEqualTo(Code.NOAUTH);
    }
    attacker.delete("/locked", -1);
    byte[] token = Files.readAllBytes(shared.host(1).resolve("keys/provider.token"));
    try (Provider forger =
        new Provider(new InetSocketAddress("127.0.0.1", shared.port(2)), token)) {
      assertThatThrownBy(forger::list).hasMessageContaining("not the token of the replica");
    }
    assertThatThrownBy(() -> new Provider(new InetSocketAddress("127.0.0.1", red.port(1)), token))
        .hasMessageContaining("Cannot reach");
    assertThat(red.asOwner("provision", blue.address(1)).failed())
        .contains("belongs to another deployment");
    red.asOwner("provision", "--forget", blue.address(1)).ok();
    assertThatThrownBy(
            () -> new RawClient(red.credentials().sslContext(true), blue.port()).word("ruok"))
        .hasMessageContaining("PKIX");
  }

  @Test
  void noFourLetterWordShowsOrResetsAnythingOfOthers() throws Exception {
    for (String word :
        "conf cons crst dirs dump envi gtmk hash mntr srst stat wchc wchp wchs stmk12345678"
            .split(" ")) {
      String refusal =
          word.substring(0, 4) + " is not executed because it is not in the whitelist.\n";
      try (RawClient raw = new RawClient(red.credentials().sslContext(true), red.port())) {
        assertThat(raw.word(word)).isEqualTo(refusal);
      }
      assertThat(FourLetterWordMain.send4LetterWord("127.0.0.1", red.port(), word))
          .isEqualTo(refusal);
    }
    try (RawClient raw = new RawClient(blue.credentials().sslContext(true), blue.port())) {
      assertThat(raw.word("srvr"))
          .matches("Zookeeper version: .*\nZxid: 0x\\w+\nMode: \\w+\nNode count: 7\n");
    }
    assertThat(FourLetterWordMain.send4LetterWord("127.0.0.1", red.port(), "srvr"))
        .matches("Zookeeper version: .*\nMode: \\w+\n");
    assertThat(FourLetterWordMain.send4LetterWord("127.0.0.1", red.port(), "ruok"))
        .isEqualTo("imok\n");
    assertThat(shared.word(1, "cons")).contains("sid=0x" + Long.toHexString(victim.getSessionId()));
  }

  /** Stock gives such a write the zxid of the one before, which a quorum never commits. */
  @Test
  void noMalformedRequestStallsTheQuorum() throws Exception {
    for (int k = 1; k <= 3; k++) {
      for (int opcode :
          List.of(
              OpCode.create,
              OpCode.setData,
              OpCode.multi,
              OpCode.setACL,
              OpCode.deleteContainer,
              OpCode.reconfig,
              OpCode.createSession,
              OpCode.multiRead)) {
        try (RawClient raw = new RawClient(red.credentials().sslContext(true), red.port(k))) {
          raw.connect(0, new byte[16]);
          raw.send(RawClient.encode(new RequestHeader(1, opcode)));
          byte[] reply = raw.receive();
          assertThat(
                  reply == null
                      ? -1
                      : RawClient.<ReplyHeader>decode(reply, new ReplyHeader()).getErr())
              .isNotZero();
        }
      }
    }
  }

  private long flood(int count, IntFunction<Op> write) throws Exception {
    CountDownLatch answered = new CountDownLatch(count);
    LongAdder accepted = new LongAdder();
    for (int i = 0; i < count; i++) {
      attacker.multi(
          List.of(write.apply(i)),
          (code, path, context, results) -> {
            accepted.add(code == 0 ? 1 : 0);
            answered.countDown();
          },
          null);
    }
    answered.await();
    return accepted.sum();
  }

  @Test
  void noNumberOfWritesInFlightPassesItsLimitsOnNodesAndBytes() throws Exception {
    make(attacker, "/flood", "");
    int leader = shared.leader();
    limit("--nodes", red.metric(leader, "nodes") + 50);
    assertThat(
            flood(
                500, i -> Op.create("/flood/n" + i, null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT)))
        .isEqualTo(50);
    long bytes = red.metric(leader, "bytes") + 105_000;
    limit("--bytes", bytes);
    assertThat(flood(50, i -> Op.setData("/flood/n" + i, new byte[10_000], -1))).isEqualTo(10);
    List<ACL> large = new ArrayList<>(OPEN_ACL_UNSAFE);
    large.add(new ACL(1, new Id("digest", "x".repeat(10_000) + ":y")));
    assertThat(errorOf(() -> attacker.setACL("/flood", large, -1))).isEqualTo(Code.QUOTAEXCEEDED);
    List<ACL> many =
        IntStream.range(0, 1001)
            .mapToObj(i -> new ACL(1, new Id("digest", i + ":y")))
            .collect(Collectors.toList());
    assertThat(errorOf(() -> attacker.setACL("/flood", many, -1))).isEqualTo(Code.INVALIDACL);
    assertThat(red.metric(leader, "bytes")).isLessThanOrEqualTo(bytes);
    assertThat(flood(50, i -> Op.delete("/flood/n" + i, -1))).isEqualTo(50);
    attacker.setACL("/flood", large, -1);
  }

  @Test
  void itsConnectionsAndWatchesAreBounded() throws Exception {
    int k = 1;
    await().until(() -> red.metric(k, "connections") <= 1);
    limit("--connections", red.metric(k, "connections") + 1, "--watches", 3);
    try (RawClient only = red.raw()) {
      assertThatThrownBy(red::raw).isInstanceOf(IOException.class);
      blue.raw().close();
      List<Integer> codes = new ArrayList<>();
      for (String path : List.of("/" + "long".repeat(1000), "/w1", "/w2", "/w3", "/w4")) {
        codes.add(only.call(OpCode.exists, new ExistsRequest(path, true)));
      }
      assertThat(codes)
          .map(Code::get)
          .containsExactly(
              Code.QUOTAEXCEEDED, Code.NONODE, Code.NONODE, Code.NONODE, Code.QUOTAEXCEEDED);
      only.send(
          RawClient.encode(
              new RequestHeader(-8, OpCode.setWatches),
              new SetWatches(0, List.of(), List.of("/w5"), List.of())));
      assertThat(only.receive()).as("a client that could not hear of lost watches").isNull();
    }
    assertThat(red.metric(k, "refused_connections")).isPositive();
    await().untilAsserted(() -> red.raw().close());
  }

  @Test
  void itsRequestsInFlightAreBoundedWhateverTheirXids() throws Exception {
    limit("--requests", 5);
    int follower = shared.leader() % 3 + 1;
    try (RawClient raw = new RawClient(red.credentials().sslContext(true), red.port(follower))) {
      raw.connect(0, new byte[16]);
      signalLeader("-STOP", follower);
      try {
        for (int i = 0; i < 200; i++) {
          raw.send(
              RawClient.encode(
                  new RequestHeader(-100 - i, OpCode.setData), new SetDataRequest("/", null, -1)));
        }
        await().until(() -> red.metric(follower, "requests") >= 5);
        assertThat(red.metric(follower, "requests")).isEqualTo(5);
      } finally {
        signalLeader("-CONT", follower);
      }
      for (int i = 0; i < 200; i++) {
        assertThat(RawClient.<ReplyHeader>decode(raw.receive(), new ReplyHeader()).getXid())
            .isEqualTo(-100 - i);
      }
    }
    await().until(() -> red.metric(follower, "requests") == 0);
  }

  private void signalLeader(String name, int follower) throws Exception {
    Product.run(
            Product.process("sh", "-c", "kill " + name + " " + shared.pid((follower + 1) % 3 + 1)))
        .ok();
  }

  @Test
  void aClientThatIsHeldToARateGetsEveryReplyInOrder() throws Exception {
    limit("--rate", 50);
    long pauses = red.metric(1, "pauses");
    try (RawClient raw = red.raw()) {
      for (int xid = 1; xid <= 100; xid++) {
        raw.send(
            RawClient.encode(new RequestHeader(xid, OpCode.exists), new ExistsRequest("/", false)));
      }
      for (int xid = 1; xid <= 100; xid++) {
        assertThat(RawClient.<ReplyHeader>decode(raw.receive(), new ReplyHeader()).getXid())
            .isEqualTo(xid);
      }
    }
    assertThat(red.metric(1, "pauses")).isGreaterThan(pauses);
  }

  @Test
  void aFloodIsHeldBackWhileBlueIsAtWorkOnAnyReplica() throws Exception {
    for (int k = 1; k <= 2; k++) {
      int replica = k;
      long before = red.metric(replica, "pauses");
      try (ZooKeeper flooding = red.connect(replica)) {
        make(flooding, "/flooded", CreateMode.EPHEMERAL);
        await()
            .until(
                () -> {
                  // Blue's client is on replica 1, and this write changes nothing that it watches.
                  victim.multi(List.of(Op.check("/secret", -1)));
                  flooding.setData("/flooded", new byte[1_000_000], -1);
                  return red.metric(replica, "pauses") > before;
                });
      }
      assertThat(blue.metric(replica, "pauses")).isZero();
    }
  }

  @Test
  void noWriteGrowsLargeByItsClientsIdentities() throws Exception {
    List<ACL> implied =
        IntStream.range(0, 4)
            .mapToObj(perms -> new ACL(perms, Ids.AUTH_IDS))
            .collect(Collectors.toList());
    try (ZooKeeper collector = red.connect()) {
      collector.addAuthInfo("digest", ("x".repeat(40_000) + ":y").getBytes(UTF_8));
      collector.create("/implied", null, Ids.CREATOR_ALL_ACL, CreateMode.EPHEMERAL);
      assertThat(errorOf(() -> collector.setACL("/implied", implied, -1)))
          .isEqualTo(Code.INVALIDACL);
      Op one = Op.create("/implied-", null, Ids.CREATOR_ALL_ACL, CreateMode.EPHEMERAL_SEQUENTIAL);
      assertThat(errorOf(() -> collector.multi(Collections.nCopies(4, one))))
          .isEqualTo(Code.INVALIDACL);
    }
  }

  @Test
  void noQuotaCostsOthersMuchAndNoNameOutlastsItsNode() throws Exception {
    String mirror = "/zookeeper/quota";
    for (int depth = 1; depth <= 17; depth++) {
      mirror = make(attacker, mirror + "/deep", "");
    }
    String limits = mirror + "/zookeeper_limits";
    assertThat(errorOf(() -> make(attacker, limits, "count=1"))).isEqualTo(Code.QUOTAEXCEEDED);
    String counted = make(attacker, "/" + "long".repeat(50_000), CreateMode.EPHEMERAL);
    String stats = "/zookeeper/quota/deep/zookeeper_stats";
    List<Op> recounts = new ArrayList<>();
    for (int i = 0; i < 2500; i++) {
      recounts.add(Op.create(stats, new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
      recounts.add(Op.delete(stats, -1));
    }
    assertThat(errorOf(() -> attacker.multi(recounts))).isEqualTo(Code.QUOTAEXCEEDED);
    attacker.delete(counted, -1);
    await().until(() -> errorOf(() -> attacker.multi(recounts.subList(0, 2))) == Code.OK);
    assertThat(shared.word(1, "mntr")).doesNotContain("_per_namespace");
  }

  @Test
  void itsClientsLeaveOnlySoMuchUnreadTogether() throws Exception {
    attacker.create("/large", new byte[1_000_000], OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
    List<RawClient> deaf = new ArrayList<>();
    try {
      while (!shared.log(1).contains("MiB of replies unread") && deaf.size() < 40) {
        deaf.add(red.raw());
        deaf.get(deaf.size() - 1)
            .send(
                RawClient.encode(
                    new RequestHeader(1, OpCode.multiRead),
                    new MultiOperationRecord(Collections.nCopies(25, Op.getData("/large")))));
      }
      shared.awaitLog(1, "its clients have left 256 MiB of replies unread");
    } finally {
      for (RawClient client : deaf) {
        client.close();
      }
    }
    attacker.delete("/large", -1);
  }

  @Test
  void noSmallRequestMakesAReplicaHoldMuch() throws Exception {
    attacker.create("/large", new byte[1_000_000], OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
    assertThat(errorOf(() -> attacker.multi(Collections.nCopies(20_000, Op.getData("/large")))))
        .isEqualTo(Code.QUOTAEXCEEDED);
    try (RawClient deaf = red.raw()) {
      deaf.call(OpCode.setData, new SetDataRequest("/", null, -1));
      long received = red.metric(1, "received");
      for (int xid = 2; xid < 1000; xid++) {
        deaf.send(
            RawClient.encode(
                new RequestHeader(xid, OpCode.getData), new GetDataRequest("/large", false)));
      }
      await()
          .until(() -> red.metric(1, "received") > received + 4 && red.metric(1, "requests") == 0);
      assertThat(red.metric(1, "received") - received).isLessThan(100);
    }
    attacker.delete("/large", -1);
    try (ZooKeeper collector = red.connect()) {
      collector.addAuthInfo("digest", ("x".repeat(100_000) + ":y").getBytes(UTF_8));
      assertThat(errorOf(() -> collector.exists("/", false))).isEqualTo(Code.CONNECTIONLOSS);
    }
  }
}
