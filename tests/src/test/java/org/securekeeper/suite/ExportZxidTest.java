package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.internal.files.DataFolder;

/** `export --zxid` gives stock ZooKeeper what clients saw just after a transaction, or nothing. */
class ExportZxidTest {
  private static final String CONFIRMED = "A majority of witnesses confirms";

  @TempDir static Path folder;
  private static Deployment plain;
  private static long last;

  /** One replica that has been through a timeline. */
  private record Deployment(Ensemble ours, Timeline timeline) {
    Path data() {
      return ours.host(1).resolve("data");
    }

    DataCopy copy() throws IOException {
      return DataCopy.of(data(), folder);
    }

    long zxid(String step) {
      return timeline.zxid(step);
    }

    Product.Result export(Path from, Path to, Object zxid, Object... more) throws Exception {
      Stream<Object> words = Stream.of("export", "--from", from, "--to", to, "--zxid", zxid);
      return ours.asOwner(Stream.concat(words, Stream.of(more)).toArray());
    }

    /** Returns the output. */
    String assertGives(String step, Path from, Object... more) throws Exception {
      Path to = target();
      String output = export(from, to, zxid(step), more).ok();
      timeline.assertLoads(step, to);
      return output;
    }

    void assertStockServes(String step) throws Exception {
      Path to = target();
      export(data(), to, "0x%x".formatted(zxid(step))).ok();
      timeline.assertServes(step, to, to.resolveSibling("stock"));
    }

    String refusal(Path from, long zxid) throws Exception {
      Path to = target();
      String output = export(from, to, zxid).failed();
      assertThat(to.getParent()).isEmptyDirectory();
      return output;
    }
  }

  private static Path target() throws IOException {
    return Files.createTempDirectory(folder, "export").resolve("data");
  }

  private static String range(long first, long end) {
    return "It can give 0x%x to 0x%x".formatted(first, end);
  }

  private static Map<Path, Integer> files(Path root) throws IOException {
    Map<Path, Integer> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        files.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
      }
    }
    return files;
  }

  /** A transaction that changes nothing. */
  private static TxnLogEntry error(long zxid) {
    return new TxnLogEntry(new ErrorTxn(-101), new TxnHeader(7, 0, zxid, 0, OpCode.error), null);
  }

  @BeforeAll
  static void runAnUnverifiedDeployment() throws Exception {
    // Without digests, its own snapshots have another trailer than those that the tests add.
    Options options = Options.of("snapCount=6", "digest.enabled=false");
    try (Ensemble ours = new Ensemble(folder.resolve("plain"), 1, options)) {
      plain = new Deployment(ours, new Timeline(ours));
    }
    last = plain.zxid("delete again") + 1; // which ends the last session
  }

  @Test
  void everyMomentComesBackAndTheSourceStaysAsItIs() throws Exception {
    Map<Path, Integer> before = files(plain.data());
    for (String step : plain.timeline().steps()) {
      assertThat(plain.assertGives(step, plain.data())).doesNotContain("witness");
    }
    plain.assertStockServes("ephemeral");
    assertThat(files(plain.data())).isEqualTo(before);
  }

  @Test
  void aSnapshotWithLaterEffectsIsPassedOverForAnOlderOne() throws Exception {
    long name = plain.zxid("setData");
    long end = plain.zxid("end of an ephemeral");
    DataCopy copy = plain.copy().keepSnapshots(0L).addSnapshot(name, end, end);
    plain.assertGives("setData", copy.home());
    plain.assertGives("delete", copy.home());

    copy.keepSnapshots(name);
    assertThat(plain.refusal(copy.home(), end - 1))
        .contains("may hold effects of later transactions", "no older snapshot", range(end, last));
    plain.assertGives("end of an ephemeral", copy.home());
  }

  @Test
  void aTransactionThatWasUnderWayWhenASnapshotEndedIsNoticed() throws Exception {
    for (String step : plain.timeline().steps()) {
      long zxid = plain.zxid(step);
      DataCopy copy = plain.copy().keepSnapshots().addSnapshot(zxid, zxid, zxid + 1);
      assertThat(plain.refusal(copy.home(), zxid))
          .as("what followed " + step)
          .contains("may hold effects of later", "It can give 0x%x".formatted(zxid + 1));
      plain.assertGives(step, copy.addSnapshot(zxid, zxid, zxid).home());
    }
  }

  @Test
  void aSnapshotWithoutATrailerIsComparedWithAllLaterTransactions() throws Exception {
    long name = plain.zxid("multi that creates");
    long end = plain.zxid("multi that deletes");
    DataCopy copy = plain.copy().keepSnapshots().addSnapshot(name, -1, end);
    assertThat(plain.refusal(copy.home(), name)).contains("may hold effects", range(end, last));
    plain.assertGives("multi that deletes", copy.home());
  }

  @Test
  void aZxidOutsideTheFolderIsRefusedWithTheRange() throws Exception {
    assertThat(plain.refusal(plain.data(), last + 1))
        .contains("its last transaction is 0x%x".formatted(last), range(0, last));
    long oldest = plain.zxid("delete");
    DataCopy purged = plain.copy().keepSnapshots().addSnapshot(oldest, oldest, oldest);
    assertThat(plain.refusal(purged.home(), oldest - 1))
        .contains("no snapshot from so early", range(oldest, last));
  }

  @Test
  void aGapInTheLogsHidesOnlyWhatLiesBetweenItAndTheNextSnapshot() throws Exception {
    long lost = plain.zxid("setACL");
    long next = plain.zxid("new session");
    DataCopy copy = plain.copy().keepSnapshots(0L).addSnapshot(next, next, next);
    copy.editLog(log -> log.removeIf(one -> one.getHeader().getZxid() == lost));
    for (long zxid : List.of(lost, next - 1)) {
      assertThat(plain.refusal(copy.home(), zxid))
          .contains("the logs lack the transactions between 0x%x and".formatted(lost - 1))
          .contains(range(0, lost - 1) + ", and 0x%x to 0x%x.".formatted(next, last));
    }
    plain.assertGives("setData", copy.home());
    plain.assertGives("ephemeral", copy.home());
  }

  @Test
  void aZxidBetweenTwoEpochsNeverExistedUnlessASnapshotShowsAGap() throws Exception {
    long elected = 0x2_0000_0001L;
    DataCopy copy = plain.copy().keepSnapshots(0L).editLog(log -> log.add(error(elected)));
    assertThat(plain.refusal(copy.home(), last + 1))
        .contains("no transaction has that zxid", range(0, elected));
    assertThat(plain.export(copy.home(), target(), "0X200000001").ok()).contains("0x200000001");

    Files.write(copy.snapshot(last + 5), new byte[3]);
    assertThat(plain.refusal(copy.home(), elected))
        .contains("is damaged or cut short", "the logs lack", range(0, last));
  }

  @Test
  void damageMattersOnlyOnTheWayToTheZxid() throws Exception {
    DataCopy copy = plain.copy().keepSnapshots(0L).editLog(log -> {});
    Files.write(copy.snapshot(plain.zxid("create")), new byte[100]);
    Path log = DataFolder.files(copy.home(), "log").get(0);
    byte[] bytes = Files.readAllBytes(log);
    int end = bytes.length;
    while (bytes[end - 1] == 0) {
      end--;
    }
    bytes[end - 2] ^= 1;
    Files.write(log, bytes);
    plain.assertGives("delete again", copy.home());
    assertThat(plain.refusal(copy.home(), last)).contains("log is damaged", range(0, last - 1));
  }

  @Test
  void aDryRunAndASeparateLogFolderWork() throws Exception {
    Path to = target();
    assertThat(plain.export(plain.data(), to, "0xA", "--dry-run").ok())
        .containsPattern("Would write .* up to zxid 0xa\\.");
    assertThat(to).doesNotExist();

    DataCopy copy = plain.copy();
    Path logs = Files.createTempDirectory(folder, "logs");
    for (Path log : DataFolder.files(copy.home(), "log")) {
      Files.move(log, logs.resolve(log.getFileName()));
    }
    assertThat(plain.refusal(copy.home(), 0)).contains("--from-log");
    plain.assertGives("setACL", copy.home(), "--from-log", logs);
  }

  @Test
  void whatIsNotAZxidIsWrongUsage() throws Exception {
    for (String text : List.of("1f", "0x", "-1", "+1", "1.0", "٣", "0x8000000000000000")) {
      Product.Result result = plain.export(plain.data(), target(), text);
      assertThat(result.code()).as(text).isEqualTo(2);
      assertThat(result.output()).contains("'" + text + "' is not a zxid");
    }
  }

  @Test
  void aVerifiedDeploymentAlsoSaysWhatItsWitnessesConfirm() throws Exception {
    Options options = Options.of("snapCount=6").verified();
    try (Ensemble ours = new Ensemble(folder.resolve("verified"), 1, options)) {
      Deployment verified = new Deployment(ours, new Timeline(ours));
      for (String step : verified.timeline().steps()) {
        assertThat(verified.assertGives(step, verified.data())).as(step).contains(CONFIRMED);
      }
      verified.assertStockServes("ephemeral");
      assertSnapshotsCountByTheirContent(verified);
      assertAnEditedLogIsNotConfirmed(verified);
      assertThat(verified.assertGives("delete", verified.data(), "--unchecked"))
          .contains("Neither the ledger's code nor any witness has checked");

      ours.stop();
      assertThat(verified.assertGives("delete", verified.data())).contains("too few have answered");
      ours.launchWitness(1);
      ours.asOwner("rekey", "--from", verified.data(), "--to", target()).ok();
      assertThat(verified.refusal(verified.data(), verified.zxid("delete"))).contains("--old-keys");
      assertThat(verified.assertGives("delete", verified.data(), "--old-keys"))
          .contains("The ledger's code accepts", "its era has ended");
    }
  }

  private static void assertSnapshotsCountByTheirContent(Deployment verified) throws Exception {
    DataCopy copy = verified.copy();
    long early = verified.zxid("create");
    long later = copy.snapshots().stream().filter(zxid -> zxid > early).findFirst().orElseThrow();
    Files.move(copy.keepSnapshots(0L, later).snapshot(later), copy.snapshot(early));
    assertThat(verified.assertGives("create", copy.home())).contains(CONFIRMED);
    copy.keepSnapshots(early);
    assertThat(verified.refusal(copy.home(), early)).contains("may hold effects of later");
    assertThat(verified.assertGives("delete again", copy.home())).contains(CONFIRMED);
  }

  private static void assertAnEditedLogIsNotConfirmed(Deployment verified) throws Exception {
    long dropped = verified.zxid("setData");
    DataCopy copy = verified.copy().keepSnapshots(0L);
    copy.editLog(
        log -> log.replaceAll(one -> one.getHeader().getZxid() == dropped ? error(dropped) : one));
    assertThat(verified.export(copy.home(), target(), dropped).ok())
        .contains("No majority of witnesses confirms", "logs do not lead from there");
  }
}
