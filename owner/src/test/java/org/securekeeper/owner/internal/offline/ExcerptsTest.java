package org.securekeeper.owner.internal.offline;

import static org.apache.zookeeper.server.util.ZxidUtils.makeZxid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.protocol.internal.files.Base;

/** Which replica's log becomes the tail, and when none may. A, B and C are three epochs. */
class ExcerptsTest {
  private static final long A = makeZxid(1, 0);
  private static final long B = makeZxid(2, 0);
  private static final long C = makeZxid(3, 0);
  private static final Base BASE = new Base("ab", A + 2, A + 2);
  private static final List<Long> VOTERS = List.of(1L, 2L, 3L);
  private static final Progress QUIET = (step, nodes, total) -> {};

  @TempDir Path folder;

  private StockFiles replica() throws IOException {
    return StockFiles.in(Files.createTempDirectory(folder, "replica")).snapshot(0);
  }

  private static History history(StockFiles files, Base base) throws IOException {
    return History.read(new SourceFolder(files.home(), null, QUIET), base.zxid());
  }

  private static String flaw(StockFiles files, Base base) throws IOException {
    return history(files, base).flaw(base);
  }

  private static Excerpt excerpt(long id, boolean stopped, StockFiles files) throws IOException {
    History history = history(files, BASE);
    return new Excerpt(
        BASE.id(),
        new Excerpt.Membership(id, VOTERS, 2),
        stopped,
        history.last(),
        history.last() >> 32,
        history.flaw(BASE),
        history.since());
  }

  private Excerpt stopped(long id, long... log) throws IOException {
    return excerpt(id, true, replica().log(log));
  }

  private static long winner(Excerpt... all) throws IOException {
    return new Excerpts(List.of(all)).elect(false).membership().id();
  }

  @Test
  void aLogThatContinuesTheBaseHasNoFlaw() throws Exception {
    assertThat(flaw(replica().log(A + 1, A + 2), BASE)).isEmpty();
    assertThat(flaw(replica().log(A + 1, A + 2).log(C + 1).snapshot(C + 1), BASE)).isEmpty();
    assertThat(flaw(replica().log(A + 3, A + 3, A + 4), BASE)).isEmpty();
    assertThat(flaw(replica().snapshot(A + 2).log(B + 1), BASE)).isEmpty();
    assertThat(flaw(replica().log(A + 1, C + 1), new Base("ab", B, 0))).isEmpty();
  }

  @Test
  void eachWayOfNotContinuingItIsNamed() throws Exception {
    assertThat(flaw(replica().log(A + 1, B + 1), BASE)).contains("perhaps never committed");
    assertThat(flaw(replica().log(B + 1), BASE)).contains("do not reach back");
    assertThat(flaw(replica().log(A + 2, A + 4), BASE)).contains("lack the transactions");
    assertThat(flaw(replica().log(A + 2, B + 2), BASE)).contains("lack the transactions");
    assertThat(flaw(replica().log(A + 2, B + 1).snapshot(B), BASE)).contains("as a snapshot");
    assertThat(flaw(replica().log(A + 2), new Base("ab", A + 2, 1))).contains("another ensemble");
  }

  @Test
  void theFurthestOfAMajorityWinsAsInAnElection() throws Exception {
    assertThat(winner(stopped(1, A + 2, A + 3), stopped(3, A + 2, A + 3, A + 4))).isEqualTo(3);
    assertThat(winner(stopped(1, A + 2, A + 3, A + 4), stopped(2, A + 2, B + 1))).isEqualTo(2);
  }

  @Test
  void aMinorityAnObserverACopyOrARunningReplicaMakesNoMajority() throws Exception {
    Excerpt one = stopped(1, A + 2);
    Excerpt running = excerpt(2, false, replica().log(A + 2));
    for (Excerpt other : List.of(one, stopped(4, A + 2), running)) {
      assertThat(new Excerpts(List.of(one, other)).areDecisive()).isFalse();
      assertThatThrownBy(() -> winner(one, other)).hasMessageContaining("from 2 of the voters");
    }
    assertThat(new Excerpts(List.of(one, running)).elect(true).flaw()).isEmpty();
  }

  @Test
  void aFlawedWinnerIsReplacedOnlyByOneThatHasComeAsFar() throws Exception {
    Excerpt behind = stopped(1, A + 2, A + 3);
    Excerpt flawed = excerpt(2, true, replica().log(A + 2, B + 1).snapshot(B));
    assertThatThrownBy(() -> winner(behind, flawed)).hasMessageContaining("a new base");
    assertThat(new Excerpts(List.of(behind, flawed)).areDecisive()).isFalse();
    assertThat(new Excerpts(List.of(behind, flawed, stopped(3, A + 2))).areDecisive()).isTrue();
    assertThat(winner(behind, flawed, stopped(3, A + 2, A + 3, B + 1))).isEqualTo(3);
  }

  @Test
  void excerptsThatContradictEachOtherAreRefused() {
    assertThatThrownBy(
            () -> winner(stopped(1, A + 2, B + 1, B + 2), stopped(2, A + 2, A + 3, B + 1)))
        .hasMessageContaining("differ before 0x200000001");
    assertThatThrownBy(
            () ->
                winner(
                    stopped(1, A + 2),
                    stopped(2, A + 2),
                    excerpt(3, false, replica().log(A + 2, B + 1))))
        .hasMessageContaining("held an election");
  }

  @Test
  void waitingNeverTakesWhatAnEarlierAttemptLeft() throws Exception {
    Path inbox = folder.resolve("inbox");
    stopped(1, A + 2).write(inbox.resolve("1"));
    stopped(2, A + 2).write(inbox.resolve("2"));
    assertThatThrownBy(() -> new Inbox(inbox, BASE, QUIET).await())
        .hasMessageContaining("already has an excerpt");
    assertThatThrownBy(() -> Excerpts.read(inbox, new Base("cd", A + 2, 0)))
        .hasMessageContaining("another base");
  }

  @Test
  void anExcerptHasItsGoldenBytes() throws Exception {
    var delete =
        new Transaction(new TxnHeader(7, 0, A + 3, A + 3, OpCode.delete), new DeleteTxn("/a"));
    var excerpt =
        new Excerpt(
            "ab", new Excerpt.Membership(2, VOTERS, 2), true, A + 3, 1, "", List.of(delete));
    Path file = folder.resolve("excerpt");
    excerpt.write(file);
    assertThat(file)
        .hasBinaryContent(
            HexFormat.of()
                .parseHex(
                    "5365637572654b6565706572206578636572707420310a0000000261620000000000000002000000"
                        + "03000000000000000100000000000000020000000000000003000000020000000100000001000000"
                        + "03000000000000000100000000000000260000000000000007000000000000000100000003000000"
                        + "010000000300000002000000022f614e6a8d3230b36b702679c5d122591b2eb1c6c57a812af599d8"
                        + "d1562ca26ed821"));
    assertThat(Excerpt.read(file)).isEqualTo(excerpt);
  }
}
