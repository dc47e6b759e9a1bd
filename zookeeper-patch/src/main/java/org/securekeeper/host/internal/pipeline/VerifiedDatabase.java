package org.securekeeper.host.internal.pipeline;

import java.io.IOException;
import java.util.Iterator;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.TxnLogProposalIterator;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.Leader;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.ExactData;
import org.securekeeper.host.internal.verified.TreeKeeper;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * ZooKeeper's database, with a tree that ledgers follow. Where stock lets a replica that catches up
 * keep a dropped proposal or miss a committed one, this has it take a snapshot instead.
 */
public final class VerifiedDatabase extends Database {
  private final VerifiedFiles files;
  private final TreeKeeper history;
  private final @Nullable Thread peer;
  private volatile boolean needsSnapshot;

  /** {@code peer} is the thread that catches up with each leader; null in a standalone server. */
  public VerifiedDatabase(VerifiedFiles files, TreeKeeper history, @Nullable Thread peer) {
    super(files);
    this.files = files;
    this.history = history;
    this.peer = peer;
    dataTree = createDataTree();
  }

  /** Null unless the deployment is verified. */
  public static @Nullable VerifiedHistory historyOf(ZooKeeperServer server) {
    return keeperOf(server) instanceof VerifiedHistory history ? history : null;
  }

  /** Null in a single ensemble that is not verified. */
  public static @Nullable TreeKeeper keeperOf(ZooKeeperServer server) {
    return server.getZKDatabase() instanceof VerifiedDatabase verified ? verified.history : null;
  }

  @Override
  public DataTree createDataTree() {
    return history == null ? super.createDataTree() : history.newTree(); // null in super()
  }

  @Override
  public long loadDataBase() throws IOException {
    long zxid = super.loadDataBase();
    history.loaded(zxid);
    return zxid;
  }

  /** Whether only a leader's whole tree can bring this one in line. */
  public boolean needsSnapshot() {
    return needsSnapshot;
  }

  @Override
  public void deserializeSnapshot(InputArchive fromLeader) throws IOException {
    files.rebuilding();
    super.deserializeSnapshot(fromLeader);
    needsSnapshot = false;
    history.loaded(Long.MAX_VALUE);
  }

  @Override
  public boolean truncateLog(long zxid) throws IOException {
    boolean truncated = super.truncateLog(zxid);
    if (((ExactData) dataTree).applied() > zxid) {
      needsSnapshot = true;
      throw new RefusedException(
          "This replica's snapshot goes beyond the leader's zxid 0x%x. It will ask for the leader's."
              .formatted(zxid));
    }
    files.rebuilding();
    return truncated;
  }

  /** Stock would send a log with the gaps that catching up has left in it. */
  @Override
  public Iterator<Leader.Proposal> getProposalsFromTxnLog(long from, long sizeLimit) {
    return from > files.gaplessAfter()
        ? super.getProposalsFromTxnLog(from, sizeLimit)
        : TxnLogProposalIterator.EMPTY_ITERATOR;
  }

  /**
   * The peer's own thread applies what a leader sends to catch up on. That leader may never get its
   * quorum. Any other thread applies only what is committed.
   */
  @Override
  public DataTree.ProcessTxnResult processTxn(TxnHeader header, Record txn, TxnDigest digest) {
    DataTree.ProcessTxnResult result = super.processTxn(header, txn, digest);
    boolean committed = !Thread.currentThread().equals(peer);
    files.applied(committed);
    if (committed) {
      history.committed();
    }
    return result;
  }
}
