package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.securekeeper;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Stock;

/** The commands that rewrite a data folder, in and around a verified deployment. */
class EraTest extends OneReplica {
  private int rewrites;

  /** Runs a command with --from and --to, and starts the replica from what it has written. */
  private String rewrite(Path from, Object... command) throws Exception {
    Path to = folder.resolve("rewritten-" + ++rewrites);
    String output = ours.asOwner(with(command, "--from", from, "--to", to)).ok();
    ours.stop();
    Folders.replace(data(), to);
    Files.copy(
        ours.owner().resolve("server-ca.pem"),
        ours.credentials().folder().resolve("ca.pem"),
        StandardCopyOption.REPLACE_EXISTING);
    Files.deleteIfExists(ours.credentials().folder().resolve("client.properties")); // has its own
    ours.runDev();
    return output;
  }

  private static Object[] with(Object[] command, Object... more) {
    return Stream.concat(Stream.of(command), Stream.of(more)).toArray();
  }

  private String refusalOf(Path from, Object... command) throws Exception {
    return ours.asOwner(with(command, "--from", from, "--to", folder.resolve("refused"))).failed();
  }

  private long lastWrite() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      return zk.exists("/config", false).getMzxid();
    }
  }

  @Test
  void aBackupComesBackOnlyAsANewEraAndARekeyTakesOnlyTheLatestData() throws Exception {
    start("snapCount=20");
    Path backup = folder.resolve("backup");
    try (ZooKeeper zk = ours.connect()) {
      zk.create("/member", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      for (int i = 0; i < 50; i++) {
        zk.create("/n", new byte[i], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL);
      }
      set("backed up");
      securekeeper("backup", "--from", data(), "--to", backup).ok();
    }
    assertThat(ours.asOwner("verify", "--from", backup).ok()).contains("0 damaged");
    set("lost");
    long lost = lastWrite();
    assertThat(
            securekeeper("restore", "--from", backup, "--to", folder.resolve("refused")).failed())
        .contains("'securekeeper era'");
    assertThat(refusalOf(backup, "rekey")).contains("To go back to this one on purpose");
    Path forged = Folders.copy(backup, folder.resolve("forged"));
    Files.writeString(forged.resolve("version-2/acceptedEpoch"), "4294966296");
    assertThat(refusalOf(forged, "era")).contains("leaves no higher zxids");
    assertThat(get()).as("after the refusals").isEqualTo("lost");

    assertThat(rewrite(backup, "era")).contains("Era 2 starts");
    assertThat(get()).isEqualTo("backed up");
    set("in era 2");
    assertThat(lastWrite()).isGreaterThan(lost);
    assertThat(ours.witness(1).resolve("era-1")).exists();

    assertThat(rewrite(data(), "rekey")).contains("Era 3 starts");
    assertThat(get()).isEqualTo("in era 2");
    try (ZooKeeper zk = ours.connect()) {
      assertThat(zk.getChildren("/", false)).hasSize(52).doesNotContain("member");
    }
    ours.assertNoAlarm();
  }

  @Test
  void aDeploymentOptsInAndOutUnderANewServerCa() throws Exception {
    ours = new Ensemble(folder, 1, Options.of());
    set("from before");
    String witness = ours.witnessAddress(1);
    assertThat(refusalOf(data(), "rekey", "--witness", witness)).contains("need --new-server-ca");

    rewrite(data(), "rekey", "--new-server-ca", "--witness", witness);
    assertThat(get()).isEqualTo("from before");
    set("verified");
    assertThat(ours.asOwner("status").ok()).contains("witness " + witness);
    ours.assertNoAlarm();

    assertThat(rewrite(data(), "rekey", "--new-server-ca", "--no-witnesses"))
        .contains("not verified from now on");
    assertThat(get()).isEqualTo("verified");
    assertThat(ours.asOwner("status").ok()).doesNotContain("witness");
  }

  @Test
  void stocksDataIsImportedAndExportedAndALostWitnessNeedsANewCa() throws Exception {
    start();
    Path source;
    try (Stock stock = new Stock(folder.resolve("stock"), Options.of());
        ZooKeeper zk = stock.connect()) {
      source = stock.host(1).resolve("data");
      zk.create("/config", "from stock".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
    }
    assertThat(refusalOf(source, "import")).contains("--new-era");
    rewrite(source, "import", "--new-era");
    assertThat(get()).isEqualTo("from stock");
    set("from here");

    ours.killWitness(1);
    assertThat(refusalOf(data(), "era")).contains("era --new-server-ca --witness");
    rewrite(data(), "era", "--new-server-ca", "--witness", ours.witnessAddress(2));
    assertThat(get()).isEqualTo("from here");
    set("exported");

    Path exported = folder.resolve("exported");
    assertThat(ours.asOwner("export", "--from", data(), "--to", exported).ok())
        .contains("It has all that clients have seen");
    try (Stock stock = new Stock(folder.resolve("again"), Options.of("dataDir=" + exported));
        ZooKeeper zk = stock.connect()) {
      assertThat(zk.getData("/config", false, null)).asString(UTF_8).isEqualTo("exported");
      assertThat(zk.getChildren("/zookeeper", false)).containsOnly("config", "quota");
    }
  }
}
