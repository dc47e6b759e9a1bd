package org.securekeeper.host.internal.startup;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/** ZooKeeper's database, loaded from a base before ZooKeeper starts. */
public final class WarmDatabase extends ZKDatabase {
  /**
   * A new leader first writes a snapshot, which takes seconds. While its tree is just the base and
   * the tail, both of which are on disk already, that is left out.
   */
  private static final class Files extends FileTxnSnapLog {
    private volatile long endOfTail = -1;

    Files(Path dataDir, Path logDir) throws IOException {
      super(logDir.toFile(), dataDir.toFile());
    }

    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean fromLeader)
        throws IOException {
      return !fromLeader && tree.lastProcessedZxid == endOfTail
          ? findMostRecentSnapshot()
          : super.save(tree, sessions, fromLeader);
    }
  }

  private final Files files;

  private WarmDatabase(Files files) {
    super(files);
    this.files = files;
  }

  /** Reads the folder's one snapshot, which must be at {@code zxid}. */
  static WarmDatabase load(Path dataDir, Path logDir, long zxid) throws IOException {
    WarmDatabase database = new WarmDatabase(new Files(dataDir, logDir));
    // Without a snapshot, ZooKeeper would write an empty one.
    if (database.files.findMostRecentSnapshot() == null || database.loadDataBase() != zxid) {
      throw new DamagedFileException(
          "The base in " + dataDir + " is cut short or damaged. Copy it again.");
    }
    return database;
  }

  /** Replays the tail, whose log must be in place and end at {@code zxid}. */
  void replayTo(long zxid) throws IOException {
    if (fastForwardDataBase() != zxid) {
      throw new DamagedFileException("The tail does not end at 0x%x.".formatted(zxid));
    }
    files.endOfTail = zxid;
  }

  public FileTxnSnapLog files() {
    return files;
  }

  /** It loads again only after ZooKeeper has cleared it. */
  @Override
  public long loadDataBase() throws IOException {
    return isInitialized() ? getDataTreeLastProcessedZxid() : super.loadDataBase();
  }
}
