package org.securekeeper.host.internal.pipeline;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Halt;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/**
 * ZooKeeper's database, with a tree that the ledger follows.
 *
 * <p>ZooKeeper replays its whole log whenever it loads or stops, with proposals that a later leader
 * may drop. A snapshot of such a tree would keep them for good, and fork this replica's history. So
 * none is written until a transaction that is known to be committed has followed.
 */
public final class VerifiedDatabase extends Database {
  /** ZooKeeper's files, which skip a snapshot that the database does not allow. */
  public static final class Files extends FileTxnSnapLog {
    private final Object replayOrSnapshot = new Object();
    private volatile boolean replayed;

    public Files(FileTxnSnapLog stock) throws IOException {
      super(stock.getDataLogDir().getParentFile(), stock.getSnapDir().getParentFile());
    }

    @Override
    public long fastForwardFromEdits(
        DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener) throws IOException {
      synchronized (replayOrSnapshot) {
        replayed = true;
        return super.fastForwardFromEdits(tree, sessions, listener);
      }
    }

    /** After a halt, the last snapshot and the log keep the evidence. */
    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean sync)
        throws IOException {
      synchronized (replayOrSnapshot) {
        boolean halted = tree instanceof VerifiedTree verified && verified.books().halt() != null;
        File last = replayed || halted ? findMostRecentSnapshot() : null;
        return last != null ? last : super.save(tree, sessions, sync);
      }
    }
  }

  private final Files files;
  private final VerifiedHistory history;

  public VerifiedDatabase(Files files, VerifiedHistory history) {
    super(files);
    this.files = files;
    this.history = history;
    dataTree = createDataTree();
  }

  /** Null unless the deployment is verified. */
  public static @Nullable VerifiedHistory historyOf(ZooKeeperServer server) {
    return server.getZKDatabase() instanceof VerifiedDatabase verified ? verified.history : null;
  }

  @Override
  public DataTree createDataTree() {
    return history == null ? super.createDataTree() : history.newTree(); // null in super()
  }

  /** A new replica of a later era has no data, until the leader sends it some. */
  @Override
  public long loadDataBase() throws IOException {
    long zxid = super.loadDataBase();
    if (zxid >= history.era().checkpoint().zxid()) {
      history.books().start();
    }
    return zxid;
  }

  @Override
  public void deserializeSnapshot(InputArchive fromLeader) throws IOException {
    super.deserializeSnapshot(fromLeader);
    files.replayed = false;
    history.books().start();
  }

  @Override
  public boolean truncateLog(long zxid) throws IOException {
    boolean truncated = super.truncateLog(zxid);
    long entry = history.books().checkpoint().zxid();
    if (entry > zxid) {
      history
          .books()
          .stop(new Halt(entry, null, "its snapshot has a write that the leader has dropped"));
    }
    return truncated;
  }

  /** ZooKeeper applies only committed transactions this way. */
  @Override
  public DataTree.ProcessTxnResult processTxn(TxnHeader header, Record txn, TxnDigest digest) {
    DataTree.ProcessTxnResult result = super.processTxn(header, txn, digest);
    files.replayed = false;
    history.committed();
    return result;
  }
}
