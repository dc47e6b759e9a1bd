package org.securekeeper.tenants;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.tenants.Nodes.errorOf;
import static org.securekeeper.tenants.Nodes.make;
import static org.securekeeper.tenants.Nodes.read;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Server;
import org.securekeeper.kit.Stock;
import org.securekeeper.kit.Tenant;

/** Tenants move in and out, and the provider restores, while another tenant stays connected. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MovingTest {
  private Path folder;
  private Ensemble shared;
  private Tenant plain;
  private Tenant audited;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    Tenant.init(folder, "audited", 1);
    shared = new Ensemble(folder, 1, Options.of().sharedBy("plain", "audited", "staying"));
    plain = new Tenant(shared, "plain");
    audited = new Tenant(shared, "audited");
  }

  @AfterAll
  void stop() {
    shared.close();
  }

  private Path fresh() throws IOException {
    return Files.createTempDirectory(folder, "data");
  }

  private Path data() {
    return shared.host(1).resolve("data");
  }

  /** A folder of stock's, with zxids far beyond the shared ensemble's, and with a configuration. */
  private Path stockFolder() throws Exception {
    long zxid = 0x5000_0000_0007L;
    DataTree tree = new DataTree();
    tree.createNode("/app", "moved".getBytes(UTF_8), OPEN_ACL_UNSAFE, 0, 1, zxid - 2, 1);
    tree.createNode("/app/large", new byte[900_000], OPEN_ACL_UNSAFE, 0, 41, zxid - 1, 2);
    tree.createNode("/app/held", null, OPEN_ACL_UNSAFE, 0x77, 42, zxid, 3);
    tree.setData(
        ZooDefs.CONFIG_NODE, "server.1=127.0.0.1:1:2;3\nversion=1".getBytes(UTF_8), -1, 1, 1);
    return write(tree, zxid, fresh());
  }

  private static Path write(DataTree tree, long zxid, Path home) throws IOException {
    tree.lastProcessedZxid = zxid;
    Path files = Files.createDirectories(home.resolve("version-2"));
    new FileSnap(files.toFile())
        .serialize(
            tree,
            Map.of(0x77L, 1000),
            files.resolve("snapshot." + Long.toHexString(zxid)).toFile(),
            false);
    Files.createFile(home.resolve("securekeeper.complete"));
    return home;
  }

  private Path imported(Tenant tenant, Object... more) throws Exception {
    Path encrypted = fresh();
    Object[] command = {"import", "--from", stockFolder(), "--to", encrypted};
    tenant.asOwner(Stream.concat(Stream.of(command), Stream.of(more)).toArray()).ok();
    return encrypted;
  }

  private Path saved(Tenant tenant, Path from) throws Exception {
    Path saved = fresh();
    Build.TODAY.runBriefly("tenant", "save", tenant.name(), "--from", from, "--to", saved).ok();
    return saved;
  }

  private static Map<String, String> treeOf(Server server) throws Exception {
    try (ZooKeeper zk = server.connect()) {
      return Nodes.all(zk);
    }
  }

  @Test
  void aTenantMovesInFromStockAndOutAgainWithItsZxids() throws Exception {
    Path encrypted = imported(plain);
    Stat first = new Stat();
    try (RawClient bystander = new Tenant(shared, "staying").raw();
        ZooKeeper former = plain.connect()) {
      make(former, "/replaced", "");
      assertThat(shared.asProvider(1, "load", "plain", "--from", encrypted, "--yes").ok())
          .contains("Loaded 2 nodes into plain, without 1 ephemerals");
      await().until(() -> errorOf(() -> former.exists("/", false)) == Code.SESSIONEXPIRED);
      assertThat(bystander.call(OpCode.setData, new SetDataRequest("/", null, -1))).isZero();
    }
    try (ZooKeeperAdmin zk = plain.connect()) {
      assertThat(Nodes.all(zk)).containsOnlyKeys("/app", "/app/large");
      assertThat(zk.exists("/app", false).getCzxid()).isEqualTo(0x5000_0000_0005L);
      assertThat(zk.getConfig(false, null)).isEmpty();
      assertThat(
              zk.create("/app/n-", null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL, first))
          .isEqualTo("/app/n-0000000042");
      assertThat(first.getCzxid()).isGreaterThan(0x5000_0000_0007L);
      make(zk, "/later", "");
    }
    Path earlier = folder.resolve("earlier/server-1/data");
    plain.asOwner("export", "--from", data(), "--to", earlier, "--zxid", first.getCzxid()).ok();
    try (Stock then = new Stock(folder.resolve("earlier"), Options.of())) {
      assertThat(treeOf(then)).containsOnlyKeys("/app", "/app/large", "/app/n-0000000042");
    }
    Path stock = folder.resolve("stock");
    plain
        .asOwner("export", "--from", saved(plain, data()), "--to", stock.resolve("server-1/data"))
        .ok();
    try (Stock again = new Stock(stock, Options.of())) {
      assertThat(treeOf(again)).isEqualTo(treeOf(plain));
    }
  }

  @Test
  void aVerifiedTenantMovesInUnderANewEraAndOutWithItsHistory() throws Exception {
    Path era = imported(audited, "--new-era");
    assertThat(shared.asProvider(1, "load", "audited", "--from", era, "--yes").ok())
        .contains("its owner must run provision");
    audited.asOwner("provision").ok();
    try (ZooKeeper zk = audited.connect()) {
      zk.setData("/app", "in the shared ensemble".getBytes(UTF_8), 0);
    }
    Map<String, String> tree = treeOf(audited);
    Path single = folder.resolve("single");
    Files.createDirectories(single.resolve("server-1"));
    Files.move(saved(audited, data()), single.resolve("server-1/data"));
    assertThat(
            shared
                .asProvider(
                    1, "load", "audited", "--from", single.resolve("server-1/data"), "--yes")
                .failed())
        .contains("has a verified history");
    Files.createSymbolicLink(single.resolve("owner"), audited.owner());
    String former;
    try (Ensemble own = new Ensemble(single, 1, Options.of())) {
      former = own.address(1);
      assertThat(treeOf(own)).isEqualTo(tree);
      try (ZooKeeper zk = own.connect()) {
        zk.setData("/app", "on its own".getBytes(UTF_8), 1);
      }
      assertThat(own.audit(1, "--path", "/app")).hasSize(2);
      own.assertNoAlarm();
    }

    Path back = fresh();
    audited.asOwner("rekey", "--from", single.resolve("server-1/data"), "--to", back).ok();
    shared.asProvider(1, "load", "audited", "--from", back, "--yes").ok();
    audited.asOwner("provision", audited.address(1), "--forget", former).ok();
    try (ZooKeeper zk = audited.connect()) {
      assertThat(read(zk, "/app")).isEqualTo("on its own");
    }
  }

  @Test
  void dataThatIsForeignTooLargeOrMadeUpIsRefusedAndChangesNothing() throws Exception {
    Map<String, String> before = treeOf(plain);
    Path encrypted = imported(plain);
    assertThat(shared.asProvider(1, "load", "staying", "--from", encrypted, "--yes").failed())
        .contains("not of the tenant staying");
    assertThat(shared.asProvider(1, "load", "plain", "--from", stockFolder(), "--yes").failed())
        .contains("is not a SecureKeeper data folder");
    shared.asProvider(1, "limits", "plain", "--bytes", "64K").ok();
    assertThat(shared.asProvider(1, "load", "plain", "--from", encrypted, "--yes").failed())
        .contains("may have 65,536. Raise that with 'tenant limits --bytes'");
    shared.asProvider(1, "limits", "plain", "--bytes", "256M").ok();
    String mirror = "/zookeeper/quota/" + "A".repeat(43);
    String misread = mirror + "/zookeeper_limits" + "A".repeat(27);
    Map<List<String>, String> madeUp =
        Map.of(
            List.of("/clear"), "/clear",
            List.of(mirror, misread, misread + "/zookeeper_limits"), "AAA/zookeeper_limits",
            List.of(mirror, mirror + "/zookeeper_stats"), "zookeeper_stats",
            List.of(
                    "/zookeeper/" + "B".repeat(43),
                    "/zookeeper/" + "B".repeat(43) + "/zookeeper_limits"),
                "zookeeper_limits");
    for (var one : madeUp.entrySet()) {
      DataTree tree = new DataTree();
      for (String path : one.getKey()) {
        tree.createNode(path, new byte[0], OPEN_ACL_UNSAFE, 0, -1, 1, 1);
        tree.setData(
            path, (path.startsWith(misread) ? "count=1" : "no quota").getBytes(UTF_8), 1, 1, 1);
      }
      assertThat(refusalOf(tree, 1, encrypted))
          .contains("No client of SecureKeeper could have made the node", one.getValue());
    }
    assertThat(refusalOf(new DataTree(), Long.MAX_VALUE - 1, encrypted)).contains("leave no room");
    DataTree crowded = new DataTree();
    crowded.setACL("/", Collections.nCopies(1001, OPEN_ACL_UNSAFE.get(0)), 1);
    assertThat(refusalOf(crowded, 1, encrypted)).contains("an ACL of over 1,000 entries");
    assertThat(treeOf(plain)).isEqualTo(before);
  }

  /** The tree passes for the tenant's, since it gets the mark of the folder {@code like}. */
  private String refusalOf(DataTree tree, long zxid, Path like) throws Exception {
    Path home = write(tree, zxid, fresh());
    Files.copy(like.resolve("securekeeper.format"), home.resolve("securekeeper.format"));
    return shared.asProvider(1, "load", "plain", "--from", home, "--yes").failed();
  }

  @Test
  void aRestoreServesEveryTenantButAVerifiedOneThatHasGoneOn() throws Exception {
    Map<String, String> plains = treeOf(plain);
    Map<String, String> auditeds = treeOf(audited);
    Path backup = fresh();
    assertThat(Build.TODAY.runBriefly("backup", "--from", data(), "--to", backup).ok())
        .contains("3 tenants");
    for (Tenant tenant : List.of(plain, audited)) {
      try (ZooKeeper zk = tenant.connect()) {
        make(zk, "/lost", "");
      }
    }
    assertThat(backup.resolve("securekeeper.format")).hasContent("format=2\nshared=true\n");
    shared.stop();
    Files.move(data(), folder.resolve("ruined"));
    assertThat(
            Build.TODAY
                .runBriefly("restore", "--from", backup, "--to", data(), "--raise-zxid")
                .ok())
        .contains("refuse a rollback: audited.");
    shared.launchWitness(audited.witness(1));
    shared.launch(1);
    shared.awaitServing(1);
    assertThat(treeOf(plain)).isEqualTo(plains);
    await().until(() -> audited.asOwner("status").output().contains("rolled back"));

    Path era = fresh();
    audited.asOwner("era", "--from", saved(audited, backup), "--to", era).ok();
    shared.asProvider(1, "load", "audited", "--from", era, "--yes").ok();
    audited.asOwner("provision").ok();
    assertThat(treeOf(audited)).isEqualTo(auditeds);
  }
}
