package org.securekeeper.bench;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;

/** One session of ZooKeeper's own client that keeps writing, and times the gaps in the answers. */
final class Writer implements AutoCloseable {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final int WRITES_TO_SETTLE = 500;
  private static final int PATIENCE_SECONDS = 120;

  private final ZooKeeper zk;
  private final String parent;
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final AtomicLong longestGap = new AtomicLong();
  private final CompletableFuture<Void> work;
  private volatile boolean stopped;

  Writer(Target target) throws IOException, InterruptedException, KeeperException {
    zk = JavaClient.connect(target, target.connectString());
    parent = zk.create("/writer-", null, Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL);
    work = CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
  }

  private void write() {
    for (long last = System.nanoTime(); !stopped; LockSupport.parkNanos(PAUSE_NANOS)) {
      try {
        String path =
            zk.create(
                parent + "/", new byte[100], Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL);
        long now = System.nanoTime();
        longestGap.accumulateAndGet(now - last, Math::max);
        last = now;
        acknowledged.add(path.substring(parent.length() + 1));
      } catch (KeeperException.ConnectionLossException expected) {
        // The client is looking for a server.
      } catch (KeeperException | InterruptedException e) {
        throw new IllegalStateException("the writer's session did not survive", e);
      }
    }
  }

  /** Waits until writes flow, and returns the longest gap since the last call, in seconds. */
  double settle() throws IOException, InterruptedException {
    int enough = acknowledged.size() + WRITES_TO_SETTLE;
    for (int i = 0; acknowledged.size() < enough; i++) {
      if (work.isDone() || i > 10 * PATIENCE_SECONDS) {
        work.getNow(null);
        throw new IOException("Writes have not come back.");
      }
      TimeUnit.MILLISECONDS.sleep(100);
    }
    return longestGap.getAndSet(0) / 1e9;
  }

  /** Fails unless the ensemble has every write that was acknowledged. */
  void requireNothingLost() throws IOException, InterruptedException, KeeperException {
    Set<String> lost = new HashSet<>(acknowledged);
    List<String> present = zk.getChildren(parent, false);
    present.forEach(lost::remove);
    if (!lost.isEmpty()) {
      throw new IOException(lost.size() + " acknowledged writes were lost.");
    }
  }

  @Override
  public void close() {
    stopped = true;
    try {
      zk.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
