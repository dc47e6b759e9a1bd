package org.securekeeper.verified;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.verified.Past.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.junit.jupiter.api.Test;
import org.securekeeper.client.Receipt;
import org.securekeeper.client.TrustedWitnesses;
import org.securekeeper.history.internal.archive.SegmentFile;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Options;

/** What the archive of one replica keeps through restarts, a full disk, expiry and a new era. */
class ArchiveLifeTest extends OneReplica {
  private static final String POLICY = "/** all: anyone\nkeep /config\n";

  private Receipt verify(byte[] receipt, String witnesses) throws Exception {
    return Receipt.verify(receipt, TrustedWitnesses.parse(witnesses));
  }

  private void restart() throws Exception {
    ours.kill(1);
    ours.launch(1);
    ours.awaitServing(1);
  }

  @Test
  void versionsAndReceiptsOutliveTheLogsAFullDiskARotationAndTheirWitness() throws Exception {
    start("snapCount=20");
    ours.putInForce(POLICY);
    String firstList = Files.readString(ours.credentials().folder().resolve("witnesses.txt"));
    List<String> values = IntStream.range(0, 100).mapToObj(String::valueOf).toList();
    long first;
    byte[] receipt;
    try (ZooKeeper zk = ours.connect()) {
      first = write(zk, "/config", values.get(0));
      receipt = Receipt.fetch(zk, first);
      for (String value : values.subList(1, values.size())) {
        zk.setData("/config", bytes(value), -1);
      }
    }
    ours.asOwner("rotate").ok();
    leaveDev();
    PurgeTxnLog.purge(data().toFile(), data().toFile(), 3);
    assertThat(data().resolve("version-2/log.1")).doesNotExist();
    fillTheDiskAndMakeRoom();

    ours.asOwner(
        "witness",
        "replace",
        "--remove",
        ours.witnessAddress(1),
        "--witness",
        ours.witnessAddress(2));
    ours.launchWitness(2);
    String newList = ours.asOwner("witness", "keys").ok();
    try (ZooKeeper zk = ours.connect()) {
      assertThat(values(zk, "/config")).isEqualTo(values);
      assertThat(Receipt.fetch(zk, first)).isEqualTo(receipt);
      byte[] later = Receipt.fetch(zk, write(zk, "/config", "later"));
      assertThat(verify(later, newList).witnesses()).containsExactly(ours.witnessAddress(2));
      assertThatThrownBy(() -> verify(later, firstList))
          .hasMessageContaining("None of the trusted");
    }
    assertThat(ours.audit(1, "--path", "/config")).hasSize(102);

    assertThat(
            ours.asOwner(
                    "rekey",
                    "--new-server-ca",
                    "--no-witnesses",
                    "--from",
                    data(),
                    "--to",
                    folder.resolve("out"))
                .failed())
        .contains("Line 2 of the policy needs a verified deployment");
    ours.kill(1);
    ours.asOwner("era", "--from", data(), "--to", folder.resolve("era-2")).ok();
    assertThat(verify(receipt, ours.asOwner("witness", "keys").ok()).wrote(bytes("0"))).isTrue();
    assertThat(ours.asOwner("audit", "--from", data()).failed())
        .contains("is of era 1, and shows nothing of era 2");
    assertThat(ours.audit(1, "--path", "/config", "--era", 1)).hasSize(102);
  }

  /** The segment is first opened for writing when a client connects, and is then a full device. */
  private void fillTheDiskAndMakeRoom() throws Exception {
    restart();
    Path segment = SegmentFile.in(archiveIn(data())).get(0);
    Path real = Files.move(segment, folder.resolve("segment"));
    Files.createSymbolicLink(segment, Path.of("/dev/full"));
    await().until(this::connectsOrHasStopped);
    await().until(() -> !ours.isAlive(1));
    assertThat(ours.log(1))
        .contains("cannot write its archive", "No space left on device", "Nothing is lost");
    Files.move(real, segment, StandardCopyOption.REPLACE_EXISTING);
    ours.launch(1);
    ours.awaitServing(1);
  }

  private boolean connectsOrHasStopped() throws Exception {
    if (ours.isAlive(1)) {
      ours.raw().close();
    }
    return true;
  }

  @Test
  void whatIsOlderThanItsRetentionGoesAndTheRestStaysProved() throws Exception {
    start();
    ours.putInForce(POLICY);
    long old;
    try (ZooKeeper zk = ours.connect()) {
      old = write(zk, "/config", "old");
      write(zk, "/config", "in force");
      write(zk, "/kept-busy", "");
      for (int i = 0; i < 70; i++) { // more than a segment holds
        zk.multi(Collections.nCopies(7000, Op.check("/kept-busy", -1)));
      }
      assertThat(SegmentFile.in(archiveIn(data()))).hasSizeGreaterThan(1);
      ours.asOwner("settings", "archiveDays", "0").ok();
      Folders.copy(archiveIn(data()), folder.resolve("expired"));
      ours.asOwner("provision").ok();
      await().until(() -> SegmentFile.in(archiveIn(data())).size() == 1);
      ours.asOwner("settings", "archiveDays", "30").ok();
      write(zk, "/config", "new");
    }
    leaveDev();
    try (ZooKeeper zk = ours.connect()) {
      assertThat(values(zk, "/config")).containsExactly("in force", "new");
      assertThat(errorOf(() -> Receipt.fetch(zk, old))).isEqualTo(Code.NONODE);
    }
    assertThat(ours.metric(1, "securekeeper_archive_missing_entries")).isZero();
    assertThat(ours.asOwner("history", "/config", "--from", data()).ok())
        .contains("has expired", "\"in force\"")
        .doesNotContain("\"old\"");
    ours.assertNoAlarm();

    Path copy = Folders.copy(data(), folder.resolve("copy"));
    Path expired = SegmentFile.in(folder.resolve("expired")).get(0);
    for (int twice = 1; twice <= 2; twice++) {
      Files.copy(expired, archiveIn(copy).resolve("%019d.entries".formatted(twice)));
    }
    assertThat(ours.asOwner("audit", "--from", copy).failed()).contains("Entry 1 does not follow");
  }

  @Test
  void aDeploymentThatIsNotVerifiedRefusesAllOfItAndSaysWhy() throws Exception {
    ours = new Ensemble(folder, 1, Options.of());
    Path policy = Files.writeString(folder.resolve("policy"), "/** all: anyone\nlog /config\n");
    assertThat(ours.asOwner("policy", "set", policy).failed())
        .contains("Line 2 of the policy needs a verified deployment");
    assertThat(ours.asOwner("policy", "show").ok()).contains("There is no policy");
    assertThat(ours.asOwner("audit", "--from", data()).failed())
        .contains("not of a verified deployment");
    assertThat(ours.asOwner("purge", "/config").failed()).contains("not verified");
    assertThat(ours.credentials().folder().resolve("witnesses.txt")).doesNotExist();
    try (ZooKeeper zk = ours.connect()) {
      assertThat(errorOf(() -> Receipt.fetch(zk, write(zk, "/config", "")))).isEqualTo(Code.NOAUTH);
    }
  }
}
