package org.securekeeper.host.internal.tenants;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.QuotaNodes;

/**
 * Holds a tenant's writes to its limits on nodes and bytes. The leader counts what it has prepared
 * too, so no number of writes in flight gets past them. Use it under the lock with which the
 * tenant's transactions are applied.
 */
public final class Growth {
  /** Counting the nodes of a new quota holds up all writes. It may take one part in so many. */
  private static final int COUNTING_SHARE = 10;

  private static final long COUNTING_NANOS_MAX = TimeUnit.SECONDS.toNanos(5);

  private record Change(long zxid, int nodes, long bytes) {}

  private final Mount mount;
  private final Usage usage;
  private final Deque<Change> underWay = new ArrayDeque<>();
  private long nodes;
  private long bytes;
  private long countingUntil = System.nanoTime();

  public Growth(Mount mount, Usage usage) {
    this.mount = mount;
    this.usage = usage;
  }

  /** Whatever does not grow is allowed, even above a limit that has been lowered. */
  public void require(int moreNodes, long moreBytes) throws KeeperException.QuotaExceededException {
    require(Limit.NODES, mount.tree().nodes() + nodes, moreNodes);
    require(Limit.BYTES, mount.tree().bytes() + bytes, moreBytes);
  }

  private void require(Limit limit, long used, long more)
      throws KeeperException.QuotaExceededException {
    if (more > 0 && used + more > mount.limit(limit)) {
      usage.refused(limit, mount.limit(limit));
      throw new KeeperException.QuotaExceededException();
    }
  }

  /** Refuses a quota's node that would cost the other tenants too much. */
  public void requireBearable(String path) throws KeeperException.QuotaExceededException {
    if (!QuotaNodes.isBearable(path)) {
      usage.warn("its quota is too deep, or has a path that ZooKeeper misreads");
      throw new KeeperException.QuotaExceededException();
    }
    if (QuotaNodes.isCounter(path)) {
      long now = System.nanoTime();
      long booked = Math.max(0, countingUntil - now);
      if (booked > COUNTING_NANOS_MAX) {
        usage.warn("it sets quotas faster than ZooKeeper can count their nodes");
        throw new KeeperException.QuotaExceededException();
      }
      countingUntil =
          now + booked + COUNTING_SHARE * (mount.tree().walkNanos() + Math.max(0, bytes));
    }
  }

  public void prepared(long zxid, int moreNodes, long moreBytes) {
    if (moreNodes != 0 || moreBytes != 0) {
      underWay.add(new Change(zxid, moreNodes, moreBytes));
      nodes += moreNodes;
      bytes += moreBytes;
    }
  }

  /** The last transaction has failed after all. */
  public void failed(long zxid) {
    while (!underWay.isEmpty() && underWay.getLast().zxid == zxid) {
      forget(underWay.removeLast());
    }
  }

  public void applied(long zxid) {
    while (!underWay.isEmpty() && underWay.getFirst().zxid <= zxid) {
      forget(underWay.removeFirst());
    }
  }

  private void forget(Change change) {
    nodes -= change.nodes;
    bytes -= change.bytes;
  }
}
