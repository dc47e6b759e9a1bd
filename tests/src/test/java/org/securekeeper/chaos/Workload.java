package org.securekeeper.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.securekeeper.kit.Ensemble;

/** Clients at work on registers, a queue and a lock, who note what they are told. */
final class Workload implements AutoCloseable {
  static final String GUARDED = "/guarded";

  /** What a fault may cause. Any other error, such as DATAINCONSISTENCY, is a finding. */
  private static final Set<Code> OUTAGES =
      Set.of(Code.CONNECTIONLOSS, Code.SESSIONEXPIRED, Code.SESSIONMOVED);

  /** Each register serves a while, so that few writes of unknown outcome share one. */
  private static final int WRITES_A_REGISTER = 40;

  final History history = new History();
  final AtomicInteger rounds = new AtomicInteger();
  private final AtomicInteger writes = new AtomicInteger();
  private final Ensemble ours;
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean stopped;

  private interface Job {
    void round(ZooKeeper zk, Random random) throws KeeperException, InterruptedException;
  }

  Workload(Ensemble ours, long seed) throws Exception {
    this.ours = ours;
    try (ZooKeeper zk = ours.connect()) {
      for (String path : List.of("/registers", "/queue", "/lock", GUARDED)) {
        zk.create(path, new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      }
    }
    List<Job> jobs =
        List.of(
            this::write,
            this::write,
            this::write,
            this::queue,
            this::queue,
            this::lock,
            this::lock);
    for (Job job : jobs) {
      Random random = new Random(seed + threads.size());
      threads.add(new Thread(() -> work(job, random)));
    }
    threads.forEach(Thread::start);
  }

  private void work(Job job, Random random) {
    while (!stopped) {
      try (ZooKeeper zk = ours.connect()) {
        while (!stopped && zk.getState().isAlive()) {
          try {
            job.round(zk, random);
            rounds.incrementAndGet();
          } catch (KeeperException e) {
            if (!OUTAGES.contains(e.code())) {
              throw e;
            }
          }
          TimeUnit.MILLISECONDS.sleep(random.nextInt(20)); // paces the load
        }
      } catch (Exception | AssertionError e) {
        history.faults.add(e.toString());
        return;
      }
    }
  }

  private void write(ZooKeeper zk, Random random) throws KeeperException, InterruptedException {
    int number = writes.incrementAndGet();
    String register = "/registers/r" + number / WRITES_A_REGISTER;
    Stat stat = new Stat();
    try {
      String value = new String(zk.getData(register, false, stat), UTF_8);
      history.saw(register, stat.getVersion(), value);
    } catch (KeeperException.NoNodeException e) {
      try {
        zk.create(register, new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      } catch (KeeperException.NodeExistsException another) {
        return;
      }
    }
    int expected = random.nextInt(3) == 0 ? -1 : stat.getVersion();
    String outcome = "unknown";
    int version = 0;
    long start = System.nanoTime();
    try {
      version = zk.setData(register, ("w" + number).getBytes(UTF_8), expected).getVersion();
      outcome = "ok";
      history.saw(register, version, "w" + number);
    } catch (KeeperException.BadVersionException e) {
      outcome = "badVersion";
    } finally {
      history.writes.add(
          new History.Write(register, expected, outcome, version, start, System.nanoTime()));
    }
  }

  private void queue(ZooKeeper zk, Random random) throws KeeperException, InterruptedException {
    String data = "item " + random.nextLong();
    String path =
        zk.create(
            "/queue/item-",
            data.getBytes(UTF_8),
            OPEN_ACL_UNSAFE,
            CreateMode.PERSISTENT_SEQUENTIAL);
    if (history.queued.put(path, data) != null) {
      history.faults.add("repeated " + path);
    }
    if (random.nextInt(10) > 0) {
      List<String> items = zk.getChildren("/queue", false);
      String taken = items.isEmpty() ? path : "/queue/" + items.get(random.nextInt(items.size()));
      history.claimed.add(taken);
      try {
        zk.delete(taken, -1);
        if (!history.consumed.add(taken)) {
          history.faults.add("consumed twice: " + taken);
        }
      } catch (KeeperException.NoNodeException anotherWasFirst) {
        return;
      }
    }
  }

  /** ZooKeeper's recipe. The holder's write goes through only while its lock node exists. */
  private void lock(ZooKeeper zk, Random random) throws KeeperException, InterruptedException {
    zk.sync("/lock");
    for (String orphan : zk.getEphemerals("/lock")) { // of a round that an outage cut short
      zk.delete(orphan, -1);
    }
    String own = zk.create("/lock/n-", null, OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
    while (!stopped) {
      String first =
          "/lock/" + zk.getChildren("/lock", false).stream().sorted().findFirst().orElseThrow();
      if (first.equals(own)) {
        List<OpResult> results =
            zk.multi(List.of(Op.check(own, -1), Op.setData(GUARDED, own.getBytes(UTF_8), -1)));
        history.fenced.put(((OpResult.SetDataResult) results.get(1)).getStat().getMzxid(), own);
        zk.delete(own, -1);
        return;
      }
      CountDownLatch changed = new CountDownLatch(1);
      if (zk.exists(first, event -> changed.countDown()) != null
          && !changed.await(80, TimeUnit.SECONDS)) {
        history.faults.add("no event for " + first);
      }
    }
  }

  @Override
  public void close() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
