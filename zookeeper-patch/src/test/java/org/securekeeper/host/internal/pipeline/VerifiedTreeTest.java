package org.securekeeper.host.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.FutureTask;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.HistoryTree;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.protocol.FrameType;

/** The order in which a ledger, its tree and a snapshot get a transaction. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VerifiedTreeTest {
  private static final TxnHeader HEADER = new TxnHeader(0, 0, 2, 0, OpCode.deleteContainer);
  private static final DeleteTxn EXPIRY = new DeleteTxn("/container");

  /** It accepts every entry. */
  private static final class CountingLedger implements Ledger {
    int entries;

    @Override
    public byte[] call(int frameType, byte[] body) {
      entries += frameType == FrameType.APPLY ? 1 : 0;
      return new byte[256];
    }

    @Override
    public void close() {}
  }

  private final CountingLedger ledger = new CountingLedger();
  private final VerifiedTree tree =
      new VerifiedTree(
          new Seal(Checkpoint.first(0, 0, new byte[32]), new byte[16]), () -> ledger, halt -> {});

  @BeforeEach
  void makeContainer() throws Exception {
    tree.createNode(EXPIRY.getPath(), null, Ids.OPEN_ACL_UNSAFE, Long.MIN_VALUE, -1, 1, 0);
  }

  private HistoryTree snapshot() throws Exception {
    var bytes = new ByteArrayOutputStream();
    tree.serialize(BinaryOutputArchive.getArchive(bytes), "tree");
    HistoryTree copy = new HistoryTree();
    copy.deserialize(
        BinaryInputArchive.getArchive(new ByteArrayInputStream(bytes.toByteArray())), "tree");
    return copy;
  }

  @Test
  void theLedgerGetsATransactionFirstAndOnce() {
    tree.feedAndApply(
        HEADER,
        EXPIRY,
        () -> {
          assertThat(ledger.entries).isOne();
          assertThat(tree.getNode(EXPIRY.getPath())).isNotNull();
          tree.processTxn(HEADER, EXPIRY);
        });
    assertThat(ledger.entries).isOne();
    assertThat(tree.getNode(EXPIRY.getPath())).isNull();
  }

  @Test
  void aReplayAfterAFailureDoesNotFeedItAgain() {
    Runnable failing =
        () -> {
          throw new IllegalStateException();
        };
    assertThatThrownBy(() -> tree.feedAndApply(HEADER, EXPIRY, failing))
        .isInstanceOf(IllegalStateException.class);
    tree.processTxn(HEADER, EXPIRY);
    assertThat(ledger.entries).isOne();
    assertThat(tree.getNode(EXPIRY.getPath())).isNull();
  }

  @Test
  void aSnapshotWaitsUntilTheTreeHasWhatTheLedgerHasAndNoLonger() throws Exception {
    var snapshot = new FutureTask<>(this::snapshot);
    Thread writer = new Thread(snapshot);
    tree.feedAndApply(
        HEADER,
        EXPIRY,
        () -> {
          writer.start();
          while (writer.isAlive() && writer.getState() != Thread.State.WAITING) {
            Thread.yield();
          }
          tree.processTxn(HEADER, EXPIRY);
          while (!snapshot.isDone()) {
            Thread.yield();
          }
        });
    assertThat(snapshot.get().applied()).isEqualTo(HEADER.getZxid());
    assertThat(snapshot.get().getNode(EXPIRY.getPath())).isNull();
  }
}
