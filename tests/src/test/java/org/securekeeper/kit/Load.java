package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;

/** Clients that each create sequential nodes and read the one that any of them made last. */
public final class Load implements AutoCloseable {
  private static final int WRITES_MAX = 200_000;

  /** The data of each path whose create was acknowledged. */
  public final Map<String, String> acknowledged = new ConcurrentHashMap<>();

  /** Each error's name, and each wrong result. */
  public final Queue<String> faults = new ConcurrentLinkedQueue<>();

  private final List<Thread> threads = new ArrayList<>();
  private volatile String latest;
  private volatile boolean stopped;

  public Load(String prefix, List<? extends ZooKeeper> clients) {
    this(prefix, clients, Duration.ZERO);
  }

  /** With a {@code gap} before each write, which leaves the cores to others. */
  public Load(String prefix, List<? extends ZooKeeper> clients, Duration gap) {
    for (ZooKeeper client : clients) {
      Thread thread = new Thread(() -> work(prefix, client, gap));
      threads.add(thread);
      thread.start();
    }
  }

  private void work(String prefix, ZooKeeper client, Duration gap) {
    for (int i = 0; i < WRITES_MAX && !stopped; i++) {
      LockSupport.parkNanos(gap.toNanos());
      try {
        // Taken first: the create then makes this replica catch up with it, which a sync may not.
        String before = latest;
        String data = client.getSessionId() + "-" + i;
        String path =
            client.create(
                prefix, data.getBytes(UTF_8), OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL);
        if (acknowledged.put(path, data) != null) {
          faults.add("repeated " + path);
        }
        String other = before == null ? path : before;
        latest = path;
        client.sync(other);
        if (!new String(client.getData(other, false, null), UTF_8)
            .equals(acknowledged.get(other))) {
          faults.add("wrong data in " + other);
        }
      } catch (KeeperException e) {
        faults.add(e.code().name());
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  /**
   * Afterwards the client reads every write that any replica has acknowledged. A sync would not do:
   * ZooKeeper's leader answers it at once, even if a follower has applied a commit before it.
   */
  public static void catchUp(ZooKeeper client) throws KeeperException, InterruptedException {
    client.multi(List.of(Op.check("/", -1)));
  }

  public void awaitMore(int writes) {
    int target = acknowledged.size() + writes;
    Product.await().until(() -> acknowledged.size() >= target);
  }

  @Override
  public void close() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
