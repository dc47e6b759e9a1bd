package org.securekeeper.host.internal.tenants;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.common.Time;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.EphemeralType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the containers and TTL nodes of one tree that have expired, by ZooKeeper's settings.
 * Stock's own search has a thread for each tree.
 */
public final class Expiries {
  private static final int MINUTE = (int) TimeUnit.MINUTES.toMillis(1);

  private final int interval = Integer.getInteger("znode.container.checkIntervalMs", MINUTE);
  private final int aMinute = Integer.getInteger("znode.container.maxPerMinute", 10_000);
  private final long neverUsed = Long.getLong("znode.container.maxNeverUsedIntervalMs", 0);
  private final Deque<String> found = new ArrayDeque<>();
  private long lastSearch = Time.currentElapsedTime();

  /** The paths to delete now. Call it twice a second, from one thread. */
  public List<String> due(DataTree tree) {
    if (found.isEmpty() && Time.currentElapsedTime() - lastSearch >= interval) {
      lastSearch = Time.currentElapsedTime();
      found.addAll(tree.getContainers());
      found.addAll(tree.getTtls());
    }
    List<String> due = new ArrayList<>();
    while (!found.isEmpty() && due.size() <= aMinute / 120) {
      String path = found.remove();
      if (hasExpired(tree.getNode(path))) {
        due.add(path);
      }
    }
    return due;
  }

  private boolean hasExpired(@Nullable DataNode node) {
    if (node == null || !node.getChildren().isEmpty()) {
      return false;
    }
    long owner = node.stat.getEphemeralOwner();
    long age = Time.currentWallTime() - node.stat.getMtime();
    return switch (EphemeralType.get(owner)) {
      case CONTAINER -> node.stat.getCversion() > 0 || (neverUsed != 0 && age > neverUsed);
      case TTL -> age > EphemeralType.TTL.getValue(owner);
      default -> false;
    };
  }
}
