package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Path;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;

/** Reconfiguration, observers, local sessions and read-only mode. */
class MembershipTest {
  @TempDir Path folder;

  @Test
  void aReplicaBecomesAnObserverAndThenServesReadsWithoutAQuorum() throws Exception {
    Options options =
        Options.of(
                "reconfigEnabled=true",
                "skipACL=yes",
                "localSessionsEnabled=true",
                "localSessionsUpgradingEnabled=true")
            .flags("-Dreadonlymode.enabled=true");
    try (Ensemble ours = new Ensemble(folder, 3, options)) {
      await().until(() -> ours.leader() > 0);
      int leader = ours.leader();
      int observer = leader % 3 + 1;
      int follower = observer % 3 + 1;
      try (ZooKeeperAdmin admin = ours.credentials().connect(ours.address(leader))) {
        Stat stat = new Stat();
        String line =
            new String(admin.getConfig(false, stat), UTF_8)
                .lines()
                .filter(l -> l.startsWith("server." + observer))
                .findFirst()
                .orElseThrow();
        String joining = line.replace("participant", "observer");
        await()
            .untilAsserted(
                () -> {
                  byte[] config = admin.reconfigure(joining, null, null, -1, stat);
                  assertThat(new String(config, UTF_8)).contains(joining);
                  assertThat(stat.getDataLength()).isEqualTo(config.length);
                });
        await().until(() -> ours.word(observer, "srvr").contains("Mode: observer"));
      }

      try (ZooKeeper local = ours.credentials().connect(ours.address(observer))) {
        local.create("/kept", "value".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
        assertThat(ours.metric(observer, "local_sessions")).isEqualTo(1);
        String upgraded = local.create("/kept/e", null, OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL);
        assertThat(local.exists(upgraded, false).getEphemeralOwner())
            .isEqualTo(local.getSessionId());
        assertThat(ours.metric(observer, "local_sessions")).isZero();
      }

      ours.kill(leader);
      await().until(() -> ours.word(follower, "isro").startsWith("ro"));
      try (ZooKeeper reader =
              Credentials.connect(
                  ours.address(follower), event -> {}, ours.credentials().config(), true);
          RawClient probe =
              new RawClient(ours.credentials().sslContext(true), ours.port(follower))) {
        assertThat(reader.getState()).isEqualTo(ZooKeeper.States.CONNECTEDREADONLY);
        assertThat(reader.getData("/kept", false, null)).asString(UTF_8).isEqualTo("value");
        assertThatThrownBy(() -> reader.setData("/kept", null, -1))
            .isInstanceOf(KeeperException.NotReadOnlyException.class);
        assertThat(probe.word("isro")).isEqualTo("ro");
      }
    }
  }
}
