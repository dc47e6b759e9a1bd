import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.RetryUntilElapsed;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * Two clients contend through Curator's recipes, round after round, and end at the first wrong
 * outcome. It takes a client's folder, a connect string, and a path that nobody else writes below.
 */
public final class Recipes {
  private static final RetryUntilElapsed RETRY = new RetryUntilElapsed(120_000, 200);

  public static void main(String[] arguments) throws Exception {
    CuratorFramework one = connect(arguments[0], arguments[1]);
    CuratorFramework other = connect(arguments[0], arguments[1]);
    String top = arguments[2];
    for (int round = 1; ; round++) {
      lock(one, other, top + "/lock");
      lease(one, other, top + "/leases");
      elect(one, other, top + "/latch");
      count(one, other, top + "/count");
      cache(one, other, top + "/cached", round);
      List<String> children = one.getChildren().forPath(top);
      require(
          Set.of("lock", "leases", "latch", "count", "cached").containsAll(children),
          "strangers: " + children);
      System.out.printf("round %d is in order%n", round);
      Thread.sleep(200); // paces the load
    }
  }

  private static CuratorFramework connect(String folder, String servers) throws Exception {
    CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(servers)
            .zkClientConfig(new ZKClientConfig(Path.of(folder, "client.properties").toString()))
            .retryPolicy(RETRY)
            .build();
    curator.start();
    return curator;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      System.out.println("wrong: " + otherwise);
      System.exit(1);
    }
  }

  private static void lock(CuratorFramework one, CuratorFramework other, String path)
      throws Exception {
    var held = new InterProcessMutex(one, path);
    var wanted = new InterProcessMutex(other, path);
    require(held.acquire(2, MINUTES), "a free lock was refused");
    require(!wanted.acquire(0, MINUTES), "two hold the lock");
    held.release();
    require(wanted.acquire(2, MINUTES), "a released lock was refused");
    wanted.release();
  }

  private static void lease(CuratorFramework one, CuratorFramework other, String path)
      throws Exception {
    var leases = new InterProcessSemaphoreV2(one, path, 2).acquire(2, 2, MINUTES);
    require(leases != null, "free leases were refused");
    require(
        new InterProcessSemaphoreV2(other, path, 2).acquire(50, MILLISECONDS) == null,
        "a third lease");
    for (Lease lease : leases) {
      lease.close();
    }
  }

  private static void elect(CuratorFramework one, CuratorFramework other, String path)
      throws Exception {
    var first = new LeaderLatch(one, path);
    try (var second = new LeaderLatch(other, path)) {
      first.start();
      require(first.await(2, MINUTES), "the only candidate does not lead");
      second.start();
      first.close();
      require(second.await(2, MINUTES), "nobody follows the leader that has left");
    }
  }

  /** A retry after a lost reply can count twice, so this asks only that no step is lost. */
  private static void count(CuratorFramework one, CuratorFramework other, String path)
      throws Exception {
    long before = new DistributedAtomicLong(one, path, RETRY).increment().postValue();
    require(
        new DistributedAtomicLong(other, path, RETRY).increment().postValue() > before,
        "a step was lost");
  }

  private static void cache(CuratorFramework one, CuratorFramework other, String path, int round)
      throws Exception {
    BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    try (CuratorCache cache = CuratorCache.build(other, path)) {
      cache.listenable().addListener((type, was, now) -> seen.add(new String(now.getData())));
      cache.start();
      one.create().orSetData().forPath(path, String.valueOf(round).getBytes());
      for (String value = ""; !value.equals(String.valueOf(round)); ) {
        value = seen.poll(2, MINUTES);
        require(value != null, "the cache has missed a change");
      }
    }
  }
}
