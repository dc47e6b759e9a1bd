package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.kit.Product.securekeeper;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.junit.jupiter.api.Test;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;

/** What clients and operators meet in a verified deployment whose host is honest. */
class ServiceTest extends OneReplica {
  @Test
  void withoutItsWitnessItHoldsWritesAndNewValuesBackAndThenGoesOn() throws Exception {
    int http = Ports.block();
    start(
        "metricsProvider.className=org.apache.zookeeper.metrics.prometheus.PrometheusMetricsProvider",
        "metricsProvider.httpHost=127.0.0.1",
        "metricsProvider.httpPort=" + http);
    set("old");
    try (ZooKeeper writer = ours.connect();
        ZooKeeper reader = ours.connect()) {
      reader.create("/member", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      ours.killWitness(1);
      await().until(() -> scrape(http).contains("securekeeper_witnesses_serving 0"));
      assertThat(ours.asOwner("status").failed()).contains("it reaches 0 of its 1 witnesses");

      CompletableFuture<Integer> written = new CompletableFuture<>();
      writer.setData(
          "/config",
          "new".getBytes(UTF_8),
          -1,
          (code, path, none, stat) -> written.complete(code),
          null);
      await().until(() -> scrape(http).contains("securekeeper_witness_lag{key=\"1\",} 1.0"));
      assertThat(reader.exists("/member", false)).as("a node that has not changed").isNotNull();
      assertThat(written).isNotDone();

      ours.launchWitness(1);
      assertThat(written.get()).isZero();
      assertThat(reader.getData("/config", false, null)).asString(UTF_8).isEqualTo("new");
      assertThat(reader.getEphemerals()).containsExactly("/member");
    }
    String scrape = scrape(http);
    assertThat(scrape).doesNotContainPattern("securekeeper_lies\\{.*} [1-9]");
    String rules = Product.read(Product.DIST.resolve("share/alerts-verified.yml"));
    assertThat(
            Pattern.compile("securekeeper_\\w+").matcher(rules).results().map(MatchResult::group))
        .isNotEmpty()
        .allMatch(name -> scrape.contains("\n" + name));
  }

  private static String scrape(int port) throws IOException {
    try (InputStream in =
        URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void noLimitThatAClientReachesRaisesAnAlarm() throws Exception {
    start("securekeeper.maxNodes=100", "enforce.auth.enabled=true", "enforce.auth.schemes=digest");
    try (RawClient anonymous = ours.raw()) {
      assertThat(anonymous.call(OpCode.delete, new DeleteRequest("/a", -1)))
          .isEqualTo(KeeperException.Code.SESSIONCLOSEDREQUIRESASLAUTH.intValue());
    }
    ours.putInForce("/** all: anyone\nlog /logged\nkeep /n4\n");
    try (RawClient anonymous = ours.raw()) {
      assertThat(anonymous.call(OpCode.getData, new GetDataRequest("/logged", false)))
          .isEqualTo(KeeperException.Code.SESSIONCLOSEDREQUIRESASLAUTH.intValue());
    }
    try (ZooKeeper zk = ours.connect()) {
      zk.addAuthInfo("digest", "ann:secret".getBytes(UTF_8));
      int builtIn = 4;
      for (int i = builtIn; i < 100; i++) {
        zk.create("/n" + i, null, OPEN_ACL_UNSAFE, PERSISTENT);
      }
      assertThatThrownBy(() -> zk.create("/more", null, OPEN_ACL_UNSAFE, PERSISTENT))
          .isInstanceOf(KeeperException.QuotaExceededException.class);
      assertThatThrownBy(() -> zk.setData("/n4", null, -1))
          .as("a list of versions takes a node's room")
          .isInstanceOf(KeeperException.QuotaExceededException.class);
      zk.setData("/n5", null, -1);
      zk.delete("/n99", -1);
      zk.create("/more", null, OPEN_ACL_UNSAFE, PERSISTENT);
    }
    try (RawClient confusing = ours.raw()) {
      AuthPacket login = new AuthPacket(0, "digest", "ann:secret".getBytes(UTF_8));
      assertThat(confusing.call(OpCode.auth, login)).isZero();
      ours.killWitness(1); // so that no reply overtakes the next requests
      confusing.send(
          RawClient.encode(new RequestHeader(7, OpCode.delete), new DeleteRequest("/more", -1)));
      confusing.send(RawClient.encode(new RequestHeader(7, OpCode.auth), login));
      ours.launchWitness(1);
      confusing.receive();
    }
    assertThat(ours.word(1, "mntr")).doesNotContainPattern("securekeeper_lies\t[1-9]");

    ours.stop();
    Path zooCfg = ours.host(1).resolve("zoo.cfg");
    Files.writeString(zooCfg, "enableEagerACLCheck=true\n", StandardOpenOption.APPEND);
    assertThat(securekeeper("server", zooCfg).failed())
        .contains("cannot run with enableEagerACLCheck");
  }
}
