package org.securekeeper.host.internal.pipeline;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.TxnLog.TxnIterator;
import org.apache.zookeeper.server.persistence.Util;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper's snapshots and logs, from which a proposal that a leader has dropped never comes back.
 *
 * <p>ZooKeeper replays its whole log whenever it loads or stops, with proposals that a later leader
 * may drop. No truncation takes those out of a snapshot. So none is written until a transaction
 * that is known to be committed has followed, unless the replica needs it to catch up.
 */
public final class VerifiedFiles extends FileTxnSnapLog {
  private static final Logger LOG = LoggerFactory.getLogger(VerifiedFiles.class);

  private final Object replayOrSnapshot = new Object();

  /** Whether the tree may have a transaction that is not committed. */
  private volatile boolean unsettled;

  /** The thread that puts transactions in the tree without logging them, until its snapshot. */
  private volatile @Nullable Thread rebuilder;

  private volatile long gaplessAfter;

  public VerifiedFiles(FileTxnSnapLog stock) throws IOException {
    super(stock.getDataLogDir().getParentFile(), stock.getSnapDir().getParentFile());
  }

  /** If the last transaction is committed, so are all before it. */
  void applied(boolean committed) {
    unsettled = !committed;
  }

  /** This thread's next snapshot will be the only copy of what a leader sends meanwhile. */
  void rebuilding() {
    unsettled = true;
    rebuilder = Thread.currentThread();
  }

  /** After this zxid, the log has the tree's transactions and no others. */
  long gaplessAfter() {
    return gaplessAfter;
  }

  @Override
  public long restore(DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener)
      throws IOException {
    rebuilder = null;
    long zxid = super.restore(tree, sessions, listener);
    gaplessAfter = zxid;
    return zxid;
  }

  @Override
  public long fastForwardFromEdits(
      DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener) throws IOException {
    synchronized (replayOrSnapshot) {
      unsettled = true;
      return super.fastForwardFromEdits(tree, sessions, listener);
    }
  }

  /** After a halt, the last snapshot and the log keep the evidence. */
  @Override
  public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean sync)
      throws IOException {
    synchronized (replayOrSnapshot) {
      boolean rebuilt = Thread.currentThread().equals(rebuilder);
      boolean halted = tree instanceof VerifiedTree verified && verified.books().halt() != null;
      File last = halted || (unsettled && !rebuilt) ? findMostRecentSnapshot() : null;
      File saved = last != null ? last : super.save(tree, sessions, sync || rebuilt);
      if (rebuilt) {
        rebuilder = null;
        gaplessAfter = tree.lastProcessedZxid;
        setAsideSnapshotsAfter(saved);
      }
      return saved;
    }
  }

  /** The next start would prefer these to the leader's. They are kept, in case it is wrong. */
  private void setAsideSnapshotsAfter(File snapshot) throws IOException {
    long zxid = Util.getZxidFromName(snapshot.getName(), FileSnap.SNAPSHOT_FILE_PREFIX);
    for (File later : after(zxid, getSnapDir(), FileSnap.SNAPSHOT_FILE_PREFIX)) {
      Path aside = later.toPath().resolveSibling("dropped." + later.getName());
      Files.move(later.toPath(), aside, StandardCopyOption.ATOMIC_MOVE);
      LOG.warn("The leader's history does not have this snapshot, which is now {}", aside);
    }
  }

  /** The newest comes first, so that a crash while they go leaves no gap. */
  private static List<File> after(long zxid, File folder, String prefix) {
    return Util.sortDataDir(folder.listFiles(), prefix, false).stream()
        .filter(file -> Util.getZxidFromName(file.getName(), prefix) > zxid)
        .toList();
  }

  /** If {@code zxid} is only in a snapshot, stock keeps the next transaction, or gives up. */
  @Override
  public boolean truncateLog(long zxid) {
    try {
      rollLog();
      for (File later : after(zxid, getDataLogDir(), FileTxnLog.LOG_FILE_PREFIX)) {
        Files.delete(later.toPath());
      }
      long kept = lastLoggedUpTo(zxid);
      return kept < 0 || super.truncateLog(kept);
    } catch (IOException e) {
      LOG.error("Cannot truncate the log", e);
      return false;
    }
  }

  /** Negative if there is none in the last file. */
  private long lastLoggedUpTo(long zxid) throws IOException {
    long last = -1;
    try (TxnIterator log = readTxnLog(zxid, false)) {
      for (; log.getHeader() != null && log.getHeader().getZxid() <= zxid; log.next()) {
        last = log.getHeader().getZxid();
      }
    }
    return last;
  }
}
