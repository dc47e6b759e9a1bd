package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.client.Receipt;
import org.securekeeper.client.TrustedWitnesses;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Three replicas and three witnesses go through an operator's changes while clients write. */
class VerifiedEnsembleTest {
  @TempDir Path folder;
  private Ensemble ours;
  private Load load;

  @Test
  void noWriteOrSessionIsLostAndNoAlarmIsRaised() throws Exception {
    Options options = Options.of("reconfigEnabled=true", "skipACL=yes", "snapCount=200").verified();
    try (Ensemble started = ours = new Ensemble(folder, 3, options);
        ZooKeeperAdmin first = ours.connect();
        ZooKeeperAdmin second = ours.connect()) {
      first.create("/member", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      try (Load running = load = new Load("/n-", List.of(first, second), Duration.ofMillis(20))) {
        changeKeysAndPolicy();
        replaceARolledBackWitness();
        upgrade(ours.leader());
        makeAnObserverThatStartsEmpty(second);
      }
      assertThat(load.faults).isSubsetOf("CONNECTIONLOSS");
      for (int k = 1; k <= 3; k++) {
        try (ZooKeeper zk = ours.credentials().connect(ours.address(k))) {
          assertThat(zk.exists("/member", false).getEphemeralOwner())
              .isEqualTo(first.getSessionId());
          assertThat(zk.getChildren("/", false).stream().map(name -> "/" + name))
              .containsAll(load.acknowledged.keySet());
        }
      }
      await().untilAsserted(this::assertAllHaveOneHistory);
      assertEachArchiveIsWhole();
      ours.assertNoAlarm();
    }
  }

  private void changeKeysAndPolicy() throws Exception {
    load.awaitMore(10);
    assertThat(ours.asOwner("rotate").ok()).contains("The witnesses report floor 2");
    ours.asOwner(
            "policy",
            "set",
            Files.writeString(folder.resolve("rules"), "/** all: anyone\nkeep /n-*\nlog /n-*\n"))
        .ok();
    assertThat(ours.asOwner("witness", "demand").ok()).contains("serves nobody until");
    ours.asOwner("provision").ok();
    load.awaitMore(10);
  }

  private void replaceARolledBackWitness() throws Exception {
    Path state = ours.witness(3).resolve("state");
    byte[] old = Files.readAllBytes(state);
    for (int k = 1; k <= 3; k++) { // so that each can show the witness that it once had more
      try (ZooKeeper zk = ours.credentials().connect(ours.address(k))) {
        await()
            .until(
                () -> new String(Receipt.fetch(zk, Past.write(zk, "/last", "")), UTF_8),
                receipt -> receipt.contains(ours.witnessAddress(3)));
      }
    }
    ours.killWitness(3);
    load.awaitMore(10);
    Files.write(state, old);
    ours.launchWitness(3);
    await().until(() -> ours.metric(1, "securekeeper_witnesses_rolled_back") == 1);
    assertThat(ours.asOwner("status").ok()).contains("its folder was rolled back");

    ours.asOwner(
            "witness",
            "replace",
            "--remove",
            ours.witnessAddress(3),
            "--witness",
            ours.witnessAddress(4))
        .ok();
    load.awaitMore(10);
    ours.launchWitness(4);
    ours.killWitness(1);
    load.awaitMore(10);
    ours.launchWitness(1);
  }

  /** A build with other enclaves cannot open the sealed keys, as if they were gone. */
  private void upgrade(int k) throws Exception {
    ours.kill(k);
    load.awaitMore(10);
    Files.delete(ours.host(k).resolve("keys/keys.sealed"));
    assertThat(ours.launchWaitsForKeys(k, Build.TODAY)).isTrue();
    ours.asOwner("provision", ours.address(k)).ok();
    ours.awaitServing(k);
    load.awaitMore(10);
  }

  private void makeAnObserverThatStartsEmpty(ZooKeeperAdmin admin) throws Exception {
    int k = ours.leader() % 3 + 1;
    await()
        .untilAsserted(
            () -> {
              String line =
                  new String(admin.getConfig(false, null), UTF_8)
                      .lines()
                      .filter(one -> one.startsWith("server." + k))
                      .findFirst()
                      .orElseThrow();
              admin.reconfigure(line.replace("participant", "observer"), null, null, -1, null);
            });
    await().until(() -> ours.word(k, "srvr").contains("Mode: observer"));
    ours.kill(k);
    SafeFiles.deleteTree(ours.host(k).resolve("data/version-2"));
    SafeFiles.deleteTree(ours.host(k).resolve("data/archive"));
    load.awaitMore(10);
    ours.launch(k);
    ours.awaitServing(k);
  }

  /** One of them has come from the other replicas. */
  private void assertEachArchiveIsWhole() throws Exception {
    Path firstList = ours.credentials().folder().resolve("witnesses.txt");
    for (int k = 1; k <= 3; k++) {
      int replica = k;
      await().until(() -> ours.metric(replica, "securekeeper_archive_missing_entries") == 0);
      assertThat(ours.audit(k).stream().map(event -> event.get("path").asText()))
          .containsAll(load.acknowledged.keySet());
      try (ZooKeeper zk = ours.credentials().connect(ours.address(k))) {
        for (long zxid :
            List.of(zk.exists("/member", false).getCzxid(), Past.write(zk, "/last", ""))) {
          assertThat(
                  Receipt.verify(Receipt.fetch(zk, zxid), TrustedWitnesses.load(firstList)).zxid())
              .isEqualTo(zxid);
        }
      }
    }
  }

  private void assertAllHaveOneHistory() throws Exception {
    JsonNode all = new ObjectMapper().readTree(ours.asOwner("status", "--json").ok());
    assertThat(all.findValuesAsText("size"))
        .hasSize(3 + 3 * 3)
        .containsOnly(all.findValue("size").asText());
    assertThat(all.findValuesAsText("floor")).containsOnly("3");
    assertThat(all.findValuesAsText("root"))
        .hasSize(9)
        .containsOnly(all.findValue("root").asText());
  }
}
