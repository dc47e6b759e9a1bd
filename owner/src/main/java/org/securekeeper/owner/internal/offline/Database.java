package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.server.persistence.SnapshotInfo;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The state that ZooKeeper would start from, loaded by ZooKeeper's own code. */
public record Database(DataTree tree, Map<Long, Integer> sessions, long zxid) {
  /** Gets a node's path as it is stored. The root's is empty. */
  public interface Visitor {
    void visit(String path, DataNode node) throws IOException;
  }

  /** The file which says that a folder's only snapshot needs no log. */
  static final String COMPLETE = "securekeeper.complete";

  /** ZooKeeper's loader may write, so it gets a folder of links, and the source stays as it is. */
  public static Database load(Path dataDir, Path logDir) throws IOException {
    MaxBuffer.raise();
    System.setProperty("zookeeper.snapshot.trust.empty", "true"); // 3.4 may have logs alone
    List<Path> snapshots = DataFolder.files(dataDir, "snapshot");
    List<Path> logs = DataFolder.files(logDir, "log");
    if (snapshots.isEmpty() && logs.isEmpty()) {
      throw new BadInputException(dataDir + " has no version-2 folder with snapshots or logs.");
    }
    if (logs.isEmpty() && dataDir.equals(logDir) && !isComplete(dataDir)) {
      throw new BadInputException(
          dataDir
              + " has snapshots but no logs. Name its dataLogDir with --from-log; if there are none, name an empty folder.");
    }
    if (!snapshots.isEmpty() && !anyIsWhole(snapshots)) {
      throw new DamagedFileException("Every snapshot in " + dataDir + " is damaged or cut short.");
    }
    Path links = Files.createTempDirectory("securekeeper");
    try {
      Path versioned = Files.createDirectory(links.resolve("version-2"));
      for (Path file : Stream.concat(snapshots.stream(), logs.stream()).toList()) {
        Files.createSymbolicLink(
            versioned.resolve(String.valueOf(file.getFileName())), file.toAbsolutePath());
      }
      return restore(links);
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(
          "Cannot load "
              + dataDir
              + ": "
              + String.valueOf(e.getMessage()).replace(links.toString(), dataDir.toString()),
          e);
    } finally {
      SafeFiles.deleteTree(links);
    }
  }

  private static boolean anyIsWhole(List<Path> snapshots) throws IOException {
    for (Path snapshot : snapshots) {
      if (SnapStream.isValidSnapshot(snapshot.toFile())) {
        return true;
      }
    }
    return false;
  }

  /** Whether these tools wrote the folder, and no server has added to it. */
  private static boolean isComplete(Path dataDir) throws IOException {
    return Files.exists(dataDir.resolve(COMPLETE))
        && DataFolder.files(dataDir, "snapshot").size() == 1;
  }

  private static Database restore(Path folder) throws IOException {
    FileTxnSnapLog files = new FileTxnSnapLog(folder.toFile(), folder.toFile());
    DataTree tree = new DataTree();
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
    long epochs = ZxidUtils.getEpochFromZxid(next.getZxid()) - ZxidUtils.getEpochFromZxid(before);
    boolean newEpoch = fromNothing ? epochs == 1 : epochs > 0; // elections can skip epochs
    if (newEpoch ? ZxidUtils.getCounterFromZxid(next.getZxid()) > 1 : next.getZxid() > before + 1) {
      throw new IllegalStateException(
          "the logs lack the transactions between 0x%x and 0x%x".formatted(before, next.getZxid()));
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

  /** ZooKeeper counts the root twice. */
  public int size() {
    return tree.getNodeCount() - 1;
  }
}
