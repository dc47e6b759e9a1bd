package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.SnapshotInfo;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.history.internal.ledger.HistoryTree;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.DataFolder;

/** The state that ZooKeeper would start from, loaded by ZooKeeper's own code. */
public record Database(DataTree tree, Map<Long, Integer> sessions, long zxid) {
  /** Gets a node's path as it is stored. The root's is empty. */
  public interface Visitor {
    void visit(String path, DataNode node) throws IOException;
  }

  /** The source stays as it is. */
  public static Database load(Path dataDir, Path logDir) throws IOException {
    boolean encrypted = DataFolder.isMarked(Layout.of(dataDir).home());
    return load(dataDir, logDir, encrypted ? new HistoryTree() : new DataTree());
  }

  /** The same, into a new tree. */
  static Database load(Path dataDir, Path logDir, DataTree tree) throws IOException {
    System.setProperty("zookeeper.snapshot.trust.empty", "true"); // 3.4 may have logs alone
    View view = View.withLogs(dataDir, logDir);
    List<Long> whole = view.wholeSnapshots();
    if (view.snapshots() > 0 && whole.isEmpty()) {
      throw new DamagedFileException("Every snapshot in " + dataDir + " is damaged or cut short.");
    }
    // ZooKeeper falls back on the snapshot before the newest, if that one fails its checksum.
    long from = whole.isEmpty() ? 0 : whole.get(Math.max(0, whole.size() - 2));
    Database database = view.read(from, folder -> restore(folder, tree));
    view.requireNoStrayAfter(database.zxid());
    return database;
  }

  private static Database restore(Path folder, DataTree tree) throws IOException {
    FileTxnSnapLog files = new FileTxnSnapLog(folder.toFile(), folder.toFile());
    Map<Long, Integer> sessions = new ConcurrentHashMap<>();
    long[] last = {-1};
    try {
      long zxid =
          files.restore(
              tree,
              sessions,
              (header, txn, digest) -> {
                SnapshotInfo snapshot = files.getLastSnapshotInfo();
                requireNoGap(
                    last[0] >= 0 ? last[0] : snapshot == null ? 0 : snapshot.zxid,
                    last[0] < 0 && snapshot == null,
                    header);
                last[0] = header.getZxid();
              });
      return new Database(tree, sessions, zxid);
    } finally {
      files.close();
    }
  }

  /** ZooKeeper itself would start without a word, and without those transactions. */
  private static void requireNoGap(long before, boolean fromNothing, TxnHeader next) {
    if (Transaction.hasGap(before, next.getZxid())
        || (fromNothing && ZxidUtils.getEpochFromZxid(next.getZxid()) > 1)) {
      throw new IllegalStateException(Transaction.gap(before, next.getZxid()));
    }
  }

  /** Parents come before their children. */
  public void walk(Visitor visitor) throws IOException {
    Deque<String> paths = new ArrayDeque<>(List.of(""));
    while (!paths.isEmpty()) {
      String path = paths.pop();
      DataNode node = tree.getNode(path);
      visitor.visit(path, node);
      node.getChildren().forEach(child -> paths.push(path + "/" + child));
    }
  }

  /** Whether it is of a verified deployment, and has come from a replica. */
  public boolean hasHistory() {
    return tree instanceof HistoryTree ours && ours.hasHistory();
  }

  /** ZooKeeper counts the root twice. */
  public int size() {
    return tree.getNodeCount() - 1;
  }
}
