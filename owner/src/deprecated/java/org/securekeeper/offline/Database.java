package org.securekeeper.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.securekeeper.host.Ownership;
import org.securekeeper.protocol.internal.files.DataFolder;

/** The state that ZooKeeper would start from. */
@Deprecated
public record Database(DataTree tree, Map<Long, Integer> sessions, long zxid) {
  /** Gets each node with its stored path. */
  public interface Visitor {
    void visit(String path, DataNode node) throws IOException;
  }

  public static Ownership requireEncrypted(Path folder) throws IOException {
    return new Ownership(DataFolder.requireEncrypted(folder));
  }

  public static Database load(Path dataDir, Path logDir) throws IOException {
    var loaded = org.securekeeper.owner.internal.offline.Database.load(dataDir, logDir);
    return new Database(loaded.tree(), loaded.sessions(), loaded.zxid());
  }

  public void walk(Visitor visitor) throws IOException {
    target().walk(visitor::visit);
  }

  public int size() {
    return target().size();
  }

  org.securekeeper.owner.internal.offline.Database target() {
    return new org.securekeeper.owner.internal.offline.Database(tree, sessions, zxid);
  }
}
