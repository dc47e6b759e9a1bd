package org.securekeeper.history.internal.ledger;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** A tree whose snapshots show one moment, though it goes on changing while they are written. */
abstract class ExactTree extends HistoryTree {
  private final List<ExactSnapshot> snapshots = new CopyOnWriteArrayList<>();

  /** The tree must not change during the call. Close the result when it has been written. */
  final ExactSnapshot freeze(@Nullable SavedHistory history, List<byte[]> later) {
    ExactSnapshot snapshot = new ExactSnapshot(this, history, later, snapshots::remove);
    snapshots.add(snapshot);
    return snapshot;
  }

  /** Hears of each node before it changes. The root's path is empty. */
  abstract void outdating(String path);

  @Override
  public void createNode(
      String path,
      byte[] data,
      List<ACL> acl,
      long owner,
      int cversion,
      long zxid,
      long time,
      Stat stat)
      throws KeeperException.NoNodeException, KeeperException.NodeExistsException {
    changing(path);
    changing(path.substring(0, path.lastIndexOf('/')));
    super.createNode(path, data, acl, owner, cversion, zxid, time, stat);
  }

  @Override
  public void deleteNode(String path, long zxid) throws KeeperException.NoNodeException {
    int slash = path.lastIndexOf('/');
    String parent = path.substring(0, slash);
    changing(path);
    changing(parent);
    snapshots.forEach(snapshot -> snapshot.deleting(parent, path.substring(slash + 1)));
    super.deleteNode(path, zxid);
  }

  @Override
  public Stat setData(String path, byte[] data, int version, long zxid, long time)
      throws KeeperException.NoNodeException {
    changing(path);
    return super.setData(path, data, version, zxid, time);
  }

  @Override
  public Stat setACL(String path, List<ACL> acl, int version)
      throws KeeperException.NoNodeException {
    if (snapshots != null) { // DataTree's constructor calls this
      changing(path);
    }
    return super.setACL(path, acl, version);
  }

  private void changing(String path) {
    String canonical = path.equals("/") ? "" : path;
    outdating(canonical);
    snapshots.forEach(snapshot -> snapshot.changing(canonical));
  }
}
