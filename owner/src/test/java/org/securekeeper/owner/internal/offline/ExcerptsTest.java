package org.securekeeper.owner.internal.offline;

import static org.apache.zookeeper.server.util.ZxidUtils.makeZxid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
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
  private List<Long> observers = List.of();

  private StockFiles replica() throws IOException {
    return StockFiles.in(Files.createTempDirectory(folder, "replica")).snapshot(0);
  }

  private static History history(StockFiles files, Base base) throws IOException {
    return History.read(new SourceFolder(files.home(), null, QUIET), base.zxid());
  }

  private static String flaw(StockFiles files, Base base) throws IOException {
    return history(files, base).flaw(base);
  }

  private Excerpt excerpt(long id, boolean stopped, StockFiles files) throws IOException {
    History history = history(files, BASE);
    return new Excerpt(
        BASE.id(),
        new Excerpt.Membership(id, VOTERS, observers, 2),
        stopped,
        history.last(),
        history.last() >> 32,
        history.flaw(BASE),
        history.since());
  }

  private Excerpt stopped(long id, long... log) throws IOException {
    return excerpt(id, true, replica().log(log));
  }

  private static long winner(Set<Long> dead, Excerpt... all) throws IOException {
    return new Excerpts(List.of(all), dead).elect(false).membership().id();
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
    assertThat(winner(Set.of(2L), stopped(1, A + 2, A + 3), stopped(3, A + 2, A + 3, A + 4)))
        .isEqualTo(3);
    assertThat(winner(Set.of(3L), stopped(1, A + 2, A + 3, A + 4), stopped(2, A + 2, B + 1)))
        .isEqualTo(2);
  }

  @Test
  void everyVoterAndObserverMustHaveStoppedOrBeDead() throws Exception {
    Excerpt one = stopped(1, A + 2);
    Excerpt two = stopped(2, A + 2, A + 3);
    Excerpt running = excerpt(3, false, replica().log(A + 2));
    for (Excerpt other : List.of(one, running)) {
      assertThatThrownBy(() -> winner(Set.of(), one, two, other))
          .hasMessageContaining("none from [3]");
      assertThat(winner(Set.of(3L), one, two, other)).isEqualTo(2);
    }
    assertThat(new Excerpts(List.of(one, two, running), Set.of()).elect(true)).isEqualTo(two);
    assertThatThrownBy(() -> new Excerpts(List.of(one, two), Set.of()).elect(true))
        .hasMessageContaining("none from [3]");

    observers = List.of(4L); // which only the third zoo.cfg names
    Excerpt three = stopped(3, A + 2);
    assertThatThrownBy(() -> winner(Set.of(), one, two, three))
        .hasMessageContaining("none from [4]");
    assertThat(winner(Set.of(4L), one, two, three)).isEqualTo(2);
    assertThat(winner(Set.of(), one, two, three, stopped(4, A + 2, A + 3, A + 4))).isEqualTo(2);
  }

  @Test
  void theDeadMustBeMembersAndLeaveAMajorityOfVoters() throws Exception {
    observers = List.of(4L);
    Excerpt one = stopped(1, A + 2);
    assertThatThrownBy(() -> winner(Set.of(2L, 3L), one, stopped(4, A + 2)))
        .hasMessageContaining("needs 2 of the voters");

    Path inbox = folder.resolve("inbox");
    excerpt(1, false, replica().log(A + 2)).write(inbox.resolve("1"));
    assertThatThrownBy(() -> new Inbox(inbox, BASE, Set.of(7L), QUIET).await())
        .hasMessageContaining("names [7], but the replicas are [1, 2, 3, 4]");
  }

  @Test
  void freePortsDoNotMakeAReplicaStoppedAndItsObserversAreNamed() throws Exception {
    Path data = replica().log(A + 2).home();
    Files.writeString(data.resolve("myid"), "1");
    StringBuilder lines = new StringBuilder("initLimit=5\nsyncLimit=5\ndataDir=" + data + "\n");
    for (int id = 1; id <= 4; id++) {
      lines.append(
          "server.%d=127.0.0.%1$d:2888:3888%s\n".formatted(id, id == 4 ? ":observer" : ""));
    }
    StockReplica stock =
        new StockReplica(Files.writeString(folder.resolve("zoo.cfg"), lines), QUIET);
    assertThat(stock.excerpt(BASE, false).stopped()).isFalse();
    Excerpt last = stock.excerpt(BASE, true);
    assertThat(last.stopped()).isTrue();
    assertThat(last.membership()).isEqualTo(new Excerpt.Membership(1, VOTERS, List.of(4L), 2));
  }

  @Test
  void aFlawedWinnerIsReplacedOnlyByOneThatHasComeAsFar() throws Exception {
    Excerpt behind = stopped(1, A + 2, A + 3);
    Excerpt flawed = excerpt(2, true, replica().log(A + 2, B + 1).snapshot(B));
    assertThatThrownBy(() -> winner(Set.of(), behind, flawed, stopped(3, A + 2)))
        .hasMessageContaining("a new base");
    assertThat(winner(Set.of(), behind, flawed, stopped(3, A + 2, A + 3, B + 1))).isEqualTo(3);
  }

  @Test
  void excerptsThatContradictEachOtherAreRefused() {
    assertThatThrownBy(
            () ->
                winner(
                    Set.of(3L), stopped(1, A + 2, B + 1, B + 2), stopped(2, A + 2, A + 3, B + 1)))
        .hasMessageContaining("differ before 0x200000001");
    assertThatThrownBy(
            () ->
                winner(
                    Set.of(3L),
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
    assertThatThrownBy(() -> new Inbox(inbox, BASE, Set.of(), QUIET).await())
        .hasMessageContaining("already has an excerpt")
        .hasMessageNotContaining("--wait");
    assertThatThrownBy(() -> Excerpts.read(inbox, new Base("cd", A + 2, 0), Set.of()))
        .hasMessageContaining("another base");
  }

  @Test
  void anExcerptHasItsGoldenBytes() throws Exception {
    var delete =
        new Transaction(new TxnHeader(7, 0, A + 3, A + 3, OpCode.delete), new DeleteTxn("/a"));
    var excerpt =
        new Excerpt(
            "ab",
            new Excerpt.Membership(2, VOTERS, List.of(4L), 2),
            true,
            A + 3,
            1,
            "",
            List.of(delete));
    Path file = folder.resolve("excerpt");
    excerpt.write(file);
    assertThat(file)
        .hasBinaryContent(
            HexFormat.of()
                .parseHex(
                    "5365637572654b6565706572206578636572707420310a0000000261620000000000000002000000"
                        + "03000000000000000100000000000000020000000000000003000000010000000000000004000000"
                        + "02000000010000000100000003000000000000000100000000000000260000000000000007000000"
                        + "000000000100000003000000010000000300000002000000022f614bef4156eed5d2c4d190b308e7"
                        + "3231ab52d90f2f591ba2023631ce57b47f705b"));
    assertThat(Excerpt.read(file)).isEqualTo(excerpt);
  }
}
