package org.securekeeper.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.tenants.Nodes.errorOf;
import static org.securekeeper.tenants.Nodes.make;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Tenant;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Link;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.securekeeper.protocol.internal.messages.Request;

/** A verified tenant's troubles, beside a tenant that must notice none of them. */
class KeylessReplicaTest {
  @TempDir Path folder;
  private Ensemble shared;
  private Tenant audited;
  private Tenant plain;

  private void restart(int k) throws Exception {
    shared.kill(k);
    shared.launch(k);
    shared.awaitServing(k);
  }

  private void assertServed(Tenant tenant) {
    await()
        .untilAsserted(
            () -> {
              try (ZooKeeper zk = tenant.connect()) {
                zk.setData("/", null, -1);
              }
            });
  }

  @Test
  void aReplicaWithoutKeysOrLedgerHoldsNobodyElseUpAndLosesNothing() throws Exception {
    Tenant.init(folder, "audited", 1);
    Options options = Options.of("snapCount=20", "tickTime=500").sharedBy("audited", "plain");
    try (Ensemble started = shared = new Ensemble(folder, 3, options)) {
      audited = new Tenant(shared, "audited");
      plain = new Tenant(shared, "plain");
      int leader = shared.leader();
      int keyless = leader % 3 + 1;
      audited.loseKeys(keyless);
      plain.loseKeys(keyless);
      restart(keyless);
      Map<String, String> tree = writeWhileItFollows(leader, keyless);
      makeLeader(keyless);
      refuseOnlyWhatNeedsKeys(keyless);

      audited.asOwner("provision").ok();
      plain.asOwner("provision").ok();
      for (int k = 1; k <= 3; k++) {
        try (ZooKeeper zk = audited.connect(k)) {
          assertThat(Nodes.all(zk)).isEqualTo(tree);
        }
      }
      await()
          .until(
              () ->
                  audited.asOwner("audit", "--from", shared.host(keyless).resolve("data")).code()
                      == 0);
      shared.assertNoAlarm();
      for (int k = 1; k <= 3; k++) {
        assertThat(shared.metric(k, "digest_mismatches_count")).isZero();
      }
      outliveSilentWitness();
      outliveHaltedLedger();
    }
  }

  /** More than lies between two seals, so its tree follows; then less, so transactions wait. */
  private Map<String, String> writeWhileItFollows(int leader, int keyless) throws Exception {
    assertThat(audited.listed(keyless).get("problem").asText()).contains("it has no keys here");
    try (ZooKeeper zk = audited.connect(leader)) {
      make(zk, "/large", "");
      for (int i = 0; i < 10; i++) {
        zk.setData("/large", new byte[i == 9 ? 1 : 1_000_000], -1);
      }
      await().until(() -> audited.metric(keyless, "nodes") == 1);
      for (int i = 0; i < 30; i++) {
        make(zk, "/item-", CreateMode.PERSISTENT_SEQUENTIAL);
      }
      restart(keyless);
      assertThat(audited.metric(keyless, "nodes")).isOne();
      return Nodes.all(zk);
    }
  }

  /** One other replica is left with nothing, so it must take the whole state from this one. */
  private void makeLeader(int k) throws Exception {
    int emptied = k % 3 + 1;
    int third = emptied % 3 + 1;
    shared.kill(third);
    shared.kill(emptied);
    SafeFiles.deleteTree(shared.host(emptied).resolve("data/version-2"));
    shared.launch(emptied);
    await().until(() -> shared.leader() == k);
    shared.launch(third);
    shared.awaitServing(third);
    assertThat(shared.log(emptied)).contains("Getting a snapshot from leader");
    assertThat(audited.metric(emptied, "nodes")).isEqualTo(31);
    shared.dev().onExit().join(); // with the last of its own replicas, and takes the witness along
    shared.launchWitness(audited.witness(1));
  }

  private void refuseOnlyWhatNeedsKeys(int leader) throws Exception {
    int follower = leader % 3 + 1;
    try (RawClient raw =
            new RawClient(audited.credentials().sslContext(true), audited.port(follower));
        ZooKeeper zk = plain.connect(follower)) {
      assertThatThrownBy(() -> raw.connect(0, new byte[16]))
          .hasMessageContaining("closed the connection");
      make(zk, "/unnumbered", "");
      assertThat(errorOf(() -> make(zk, "/n-", CreateMode.PERSISTENT_SEQUENTIAL)))
          .isEqualTo(Code.SYSTEMERROR);
    }
    assertThat(shared.log(leader))
        .contains(
            "tenant audited: this replica is the leader, and it has no keys here",
            "this leader has no keys of the deployment");
    assertThat(audited.asOwner("status").failed())
        .containsPattern("alive +leader .*it has no keys of this tenant; run provision");
  }

  private void outliveSilentWitness() throws Exception {
    shared.killWitness(audited.witness(1));
    await()
        .until(
            () -> audited.asOwner("status").output().contains("it reaches 0 of its 1 witnesses"));
    assertServed(plain);
    shared.launchWitness(audited.witness(1));
    assertServed(audited);
  }

  /** Its owner signs an intent whose MAC is false, which the host cannot tell. */
  private Request.RaiseFloor falseFloor() throws Exception {
    try (OwnerFolder owner = OwnerFolder.open(audited.owner())) {
      byte[] intent = Arrays.copyOf(Intent.floorHead(9), Intent.SIZE_MIN);
      byte[] signed = Request.RaiseFloor.signed(owner.state().era().checkpoint().head(), intent);
      return new Request.RaiseFloor(
          intent, Crypto.sign(Pem.privateKey(owner.secrets(() -> "").signingKey()), signed));
    }
  }

  private void outliveHaltedLedger() throws Exception {
    Map<String, String> tree;
    try (ZooKeeper zk = audited.connect()) {
      tree = Nodes.all(zk);
    }
    try (Link link = new Link(Address.parse(audited.address(1)))) {
      link.exchange(falseFloor().encode());
    }
    for (int k = 1; k <= 3; k++) {
      shared.awaitLog(k, "the ledger has halted");
    }
    int snapshots = shared.log(1).split("Snapshotting: ").length;
    try (ZooKeeper zk = plain.connect()) {
      await()
          .until(
              () ->
                  zk.setData("/", null, -1) != null
                      && shared.log(1).split("Snapshotting: ").length > snapshots + 1);
    }
    restart(1);
    assertServed(plain);
    assertThat(audited.listed(1).get("problem").asText()).contains("the ledger has halted");
    Path data = shared.host(1).resolve("data");
    assertThat(audited.asOwner("verify", "--from", data).failed())
        .contains("the ledger has halted");
    Path era = folder.resolve("era");
    audited.asOwner("era", "--unchecked", "--from", data, "--to", era).ok();
    shared.asProvider(2, "load", "audited", "--from", era, "--yes").ok();
    await().until(() -> audited.asOwner("provision").code() == 0);
    try (ZooKeeper zk = audited.connect()) {
      assertThat(Nodes.all(zk)).isEqualTo(tree);
      make(zk, "/later", "");
    }
  }
}
