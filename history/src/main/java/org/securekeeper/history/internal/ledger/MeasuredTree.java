package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.DataNode;

/** A tree that knows what it takes, and what going through it costs. Its owner is not trusted. */
public abstract class MeasuredTree extends ExactTree {
  /** ZooKeeper's own: the root, which it counts twice, and three more. */
  private static final int BUILT_IN = 5;

  /** What an ACL's entry takes beside its text. */
  private static final int ACL_ENTRY_SIZE = 16;

  /** Several times what a visit takes, beside copying the node's path. */
  private static final long VISIT_NANOS = 250;

  // One thread at a time changes the tree, and so these.
  private final AtomicLong pathBytes = new AtomicLong();
  private final AtomicLong otherBytes = new AtomicLong();

  MeasuredTree() {
    AclTables.sort(getReferenceCountedAclCache());
    measure();
  }

  @Override
  public void deserialize(InputArchive in, String tag) throws IOException {
    super.deserialize(in, tag);
    measure();
  }

  private void measure() {
    pathBytes.set(0);
    otherBytes.set(0);
    walk(
        "",
        path -> {
          pathBytes.addAndGet(path.length());
          otherBytes.addAndGet(valueSizeOf(path) + aclSizeOf(path));
        });
  }

  /** From {@code top} down. The root's path is empty. */
  private void walk(String top, Consumer<String> visitor) {
    Deque<String> paths = new ArrayDeque<>(List.of(top));
    while (!paths.isEmpty()) {
      String path = paths.pop();
      DataNode node = getNode(path);
      if (node != null) {
        visitor.accept(path);
        synchronized (node) {
          node.getChildren().forEach(child -> paths.push(path + "/" + child));
        }
      }
    }
  }

  private long valueSizeOf(String path) {
    DataNode node = getNode(path);
    byte[] value = node == null ? null : node.getData();
    return value == null ? 0 : value.length;
  }

  private long aclSizeOf(String path) {
    DataNode node = getNode(path);
    return node == null ? 0 : sizeOf(getACL(node));
  }

  /** Those that clients have made. */
  public int nodes() {
    return getNodeCount() - BUILT_IN;
  }

  /**
   * Of all paths, values and ACLs, as they are stored. ZooKeeper's own figure can be led astray.
   */
  public long bytes() {
    return pathBytes.get() + otherBytes.get();
  }

  /** More than it takes to visit every node. */
  public long walkNanos() {
    return VISIT_NANOS * nodes() + pathBytes.get();
  }

  /** What {@code acl} adds to {@link #bytes}. */
  public static long sizeOf(List<ACL> acl) {
    long size = 0;
    for (ACL entry : acl) {
      Id id = entry.getId();
      size +=
          ACL_ENTRY_SIZE
              + String.valueOf(id.getScheme()).length()
              + String.valueOf(id.getId()).length();
    }
    return size;
  }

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
    super.createNode(path, data, acl, owner, cversion, zxid, time, stat);
    pathBytes.addAndGet(path.length());
    boolean recounted = path.endsWith(Quotas.statNode);
    otherBytes.addAndGet(
        sizeOf(acl) + (recounted ? valueSizeOf(path) : data == null ? 0 : data.length));
  }

  @Override
  public void deleteNode(String path, long zxid) throws KeeperException.NoNodeException {
    long freed = valueSizeOf(path) + aclSizeOf(path);
    super.deleteNode(path, zxid);
    pathBytes.addAndGet(-path.length());
    otherBytes.addAndGet(-freed);
  }

  @Override
  public Stat setData(String path, byte[] data, int version, long zxid, long time)
      throws KeeperException.NoNodeException {
    long freed = valueSizeOf(path);
    Stat stat = super.setData(path, data, version, zxid, time);
    otherBytes.addAndGet((data == null ? 0 : data.length) - freed);
    return stat;
  }

  @Override
  public Stat setACL(String path, List<ACL> acl, int version)
      throws KeeperException.NoNodeException {
    long freed = aclSizeOf(path);
    Stat stat = super.setACL(path, acl, version);
    if (otherBytes != null) { // DataTree's constructor calls this
      otherBytes.addAndGet(sizeOf(acl) - freed);
    }
    return stat;
  }

  @Override
  public void updateQuotaStat(String prefix, long bytes, int count) {
    String path = Quotas.statPath(prefix);
    long freed = valueSizeOf(path);
    super.updateQuotaStat(prefix, bytes, count);
    otherBytes.addAndGet(valueSizeOf(path) - freed);
  }

  /**
   * Stock copies the path once for every node of the whole tree. It counts the root as its own
   * child if the path is empty, which a {@link VerifiedTree} does not.
   */
  @Override
  public int getAllChildrenNumber(String path) {
    if (path.isEmpty() || path.equals("/")) {
      return super.getAllChildrenNumber("/") + (path.isEmpty() && !hasHistory() ? 1 : 0);
    }
    int[] visited = {0};
    walk(path, below -> visited[0]++);
    return Math.max(0, visited[0] - 1);
  }
}
