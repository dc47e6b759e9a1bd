package org.securekeeper.host.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.TxnLogProposalIterator;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.host.internal.verified.TreeKeeper;

/** Takes a database through the steps of catching up, in the order of ZooKeeper's Learner. */
class VerifiedDatabaseTest {
  /** No transaction here is an entry, so the ledger has nothing to say. */
  private static final class Keeper implements TreeKeeper, Ledger {
    int commits;

    @Override
    public VerifiedTree newTree() {
      return new VerifiedTree(era(), () -> this, halt -> {});
    }

    Seal era() {
      return new Seal(Checkpoint.first(0, 0, new byte[32]), new byte[16]);
    }

    @Override
    public void committed() {
      commits++;
    }

    @Override
    public byte[] call(int frameType, byte[] body) {
      return new byte[0];
    }

    @Override
    public void close() {}
  }

  @TempDir File folder;
  private final Keeper keeper = new Keeper();
  private VerifiedFiles files;
  private VerifiedDatabase database;

  @BeforeEach
  void start() throws IOException {
    restart();
  }

  private long restart() throws IOException {
    files = new VerifiedFiles(new FileTxnSnapLog(folder, folder));
    database = new VerifiedDatabase(files, keeper, Thread.currentThread());
    return database.loadDataBase();
  }

  private static TxnHeader header(long zxid) {
    return new TxnHeader(1, 1, zxid, 0, OpCode.error);
  }

  private void log(long zxid) throws IOException {
    database.append(new Request(1, 1, OpCode.error, header(zxid), new ErrorTxn(0), zxid));
    database.commit();
  }

  /** On the test's own thread, which stands for the peer's, this is catching up. */
  private void apply(long zxid) {
    database.processTxn(header(zxid), new ErrorTxn(0), null);
  }

  private void commit(long zxid) throws IOException {
    log(zxid);
    CompletableFuture.runAsync(() -> apply(zxid)).join();
  }

  private String snapshot() throws IOException {
    return files.save(database.getDataTree(), database.getSessionWithTimeOuts(), false).getName();
  }

  private void takeLeadersSnapshot(long zxid) throws IOException {
    var sent = new ByteArrayOutputStream();
    var archive = BinaryOutputArchive.getArchive(sent);
    archive.writeInt(0, "sessions");
    keeper.newTree().serialize(archive, "tree");
    database.deserializeSnapshot(
        BinaryInputArchive.getArchive(new ByteArrayInputStream(sent.toByteArray())));
    database.setlastProcessedZxid(zxid);
    snapshot();
  }

  @Test
  void whatALeaderSendsToCatchUpOnIsNotYetTakenForCommitted() throws Exception {
    apply(1);
    assertThat(database.getDataTreeLastProcessedZxid()).isEqualTo(1);
    assertThat(keeper.commits).isZero();
    assertThat(snapshot()).isEqualTo("snapshot.0");

    commit(2);
    assertThat(keeper.commits).isOne();
    assertThat(snapshot()).isEqualTo("snapshot.2");
  }

  @Test
  void aWaitTimeThatIsSetLaterThrottlesNoWrite() {
    var write = new Request(null, 1, 1, OpCode.setData, null, List.of());
    var server = new ZooKeeperServer();
    var entrance = new Entrance(server, null, null);
    ZooKeeperServer.setThrottledOpWaitTime(1);
    try {
      server.setZKDatabase(new ZKDatabase(files));
      assertThat(entrance.shouldThrottleOp(write, 2)).isTrue();
      server.setZKDatabase(database);
      assertThat(entrance.shouldThrottleOp(write, 2)).isFalse();
    } finally {
      ZooKeeperServer.setThrottledOpWaitTime(0);
    }
  }

  @Test
  void whatFollowsATruncationSurvivesARestartThoughItIsNotLogged() throws Exception {
    commit(1);
    log(2);
    assertThat(database.truncateLog(1)).isTrue();
    apply(7);
    snapshot();
    assertThat(restart()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTruncationToASnapshotDropsTheFirstProposalAfterIt(boolean inNewFile) throws Exception {
    commit(1);
    takeLeadersSnapshot(5);
    if (inNewFile) {
      restart();
    }
    log(6);
    log(7);
    assertThat(database.truncateLog(5)).isTrue();
    assertThat(restart()).isEqualTo(5);
  }

  @Test
  void aSnapshotWithADroppedProposalGivesWayToTheLeaders() throws Exception {
    takeLeadersSnapshot(5);
    assertThatThrownBy(() -> database.truncateLog(4)).hasMessageContaining("beyond the leader's");
    assertThat(database.needsSnapshot()).isTrue();

    takeLeadersSnapshot(4);
    assertThat(database.needsSnapshot()).isFalse();
    assertThat(restart()).isEqualTo(4);
    assertThat(new File(files.getSnapDir(), "dropped.snapshot.5")).isNotEmpty();
  }

  @Test
  void aLogIsSentToAnotherReplicaOnlyFromBehindItsLastGap() throws Exception {
    commit(1);
    takeLeadersSnapshot(5);
    commit(6);
    commit(7);
    assertThat(sentFrom(1)).isEmpty();
    assertThat(sentFrom(5)).isEmpty();
    assertThat(sentFrom(6)).endsWith(6L, 7L);
    restart();
    assertThat(sentFrom(1)).isEmpty();
  }

  private List<Long> sentFrom(long zxid) {
    List<Long> sent = new ArrayList<>();
    var log = (TxnLogProposalIterator) database.getProposalsFromTxnLog(zxid, 0);
    log.forEachRemaining(proposal -> sent.add(proposal.getZxid()));
    log.close();
    return sent;
  }
}
