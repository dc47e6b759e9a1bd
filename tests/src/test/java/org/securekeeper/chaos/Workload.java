package org.securekeeper.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Patience.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.securekeeper.chaos.History.Node;
import org.securekeeper.kit.Server;

/** Clients at work on registers, a queue and a lock, who note what they are told. */
final class Workload implements AutoCloseable {
  static final String GUARDED = "/guarded";

  /** Whatever is made under this goes by itself, once the clients have stopped. */
  static final String PASSING = "/passing";

  static final String MOVED = "/moved";
  static final List<String> LASTING = List.of("/registers", "/queue", GUARDED, MOVED);

  /** What a fault may cause. Any other error, such as DATAINCONSISTENCY, is a finding. */
  static final Set<Code> OUTAGES =
      Set.of(Code.CONNECTIONLOSS, Code.SESSIONEXPIRED, Code.SESSIONMOVED);

  /** Each register serves a while, so that few writes of unknown outcome share one. */
  private static final int WRITES_A_REGISTER = 40;

  private static final int PAUSE_MAX_MILLIS = 500;

  final History history = new History();
  final AtomicInteger rounds = new AtomicInteger();
  final AtomicInteger batches = new AtomicInteger();
  final AtomicInteger abandoned = new AtomicInteger();
  private final AtomicInteger writes = new AtomicInteger();
  private final Server ours;
  private final List<Thread> threads = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();
  private final Map<Job, ZooKeeper> clients = new ConcurrentHashMap<>();
  private final Random seeds;
  private final SSLContext tls;
  private volatile boolean stopped;

  /** A leader that may lack the keys adds the error of its sequential creates. */
  final Set<Code> outages = new CopyOnWriteArraySet<>(OUTAGES);

  private interface Job {
    void round(ZooKeeper zk, Random random) throws KeeperException, InterruptedException;
  }

  /** With {@code passing}, two more clients make nodes and sessions that expire. */
  Workload(Server ours, long seed, boolean passing) throws Exception {
    this.ours = ours;
    this.seeds = new Random(seed);
    this.tls = ours.credentials().sslContext(true);
    await().until(this::clear);
    jobs.addAll(List.of(this::write, this::write, this::write, this::queue, this::queue));
    jobs.addAll(List.of(this::lock, this::lock));
    jobs.addAll(passing ? List.of(this::batch, this::abandon) : List.of());
    start();
  }

  /** Removes what an earlier workload has left. */
  private boolean clear() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      for (String top : Stream.concat(LASTING.stream(), Stream.of("/lock", PASSING)).toList()) {
        if (zk.exists(top, false) != null && !ZKUtil.deleteRecursive(zk, top, 100)) {
          return false;
        }
        zk.create(top, new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      }
      return true;
    }
  }

  /** Also after {@link #close}, with new sessions. */
  void start() {
    stopped = false;
    threads.clear();
    for (Job job : jobs) {
      Random random = new Random(seeds.nextLong());
      threads.add(new Thread(() -> work(job, random)));
    }
    threads.forEach(Thread::start);
  }

  /** Each client loses its connection, and so goes to another replica. */
  void disconnect() throws IOException {
    for (ZooKeeper zk : clients.values()) {
      zk.getTestable().closeSocket();
    }
  }

  private void work(Job job, Random random) {
    while (!stopped) {
      try (ZooKeeper zk =
          new ZooKeeper(ours.connectString(), 30_000, event -> {}, ours.credentials().config())) {
        clients.put(job, zk);
        while (!stopped && zk.getState().isAlive()) {
          long start = System.nanoTime();
          try {
            job.round(zk, random);
            rounds.incrementAndGet();
          } catch (KeeperException e) {
            if (!outages.contains(e.code())) {
              throw e;
            }
          }
          // This paces the load, and eases it on a busy machine so that a replica can still start.
          long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
          TimeUnit.MILLISECONDS.sleep(random.nextInt(20) + Math.min(PAUSE_MAX_MILLIS, 3 * took));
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

  /** One multi fills a new container, whose last child then expires. Many find it still there. */
  private void batch(ZooKeeper zk, Random random) throws KeeperException, InterruptedException {
    String box = PASSING + "/box-" + random.nextInt(30);
    byte[] data = new byte[random.nextInt(100)];
    int timed = CreateMode.PERSISTENT_SEQUENTIAL_WITH_TTL.toFlag();
    try {
      zk.multi(
          List.of(
              Op.create(PASSING + "/timed-", data, OPEN_ACL_UNSAFE, timed, 1),
              Op.create(box, data, OPEN_ACL_UNSAFE, CreateMode.CONTAINER),
              Op.create(box + "/own", data, OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL),
              Op.create(box + "/timed-", data, OPEN_ACL_UNSAFE, timed, 1 + random.nextInt(500))));
      batches.incrementAndGet();
      zk.delete(box + "/own", 0);
    } catch (KeeperException.NodeExistsException stillThere) {
      zk.multi(List.of(Op.getChildren(box), Op.getData(box)));
    }
  }

  /** A short session makes ephemerals and vanishes, with half of them unanswered. */
  private void abandon(ZooKeeper unused, Random random) throws InterruptedException {
    try (Pipeline client = new Pipeline(tls, ours.port() + random.nextInt(3))) {
      client.start(2000);
      for (int i = 0; i < 10; i++) {
        client.create(PASSING + "/left-", CreateMode.EPHEMERAL_SEQUENTIAL);
      }
      abandoned.addAndGet(client.acknowledged(5, outages) > 0 ? 1 : 0);
    } catch (IOException outage) {
      // The next round tries another replica.
    }
    TimeUnit.MILLISECONDS.sleep(1000); // paces the load
  }

  /**
   * What lasts of the clients' work, which every replica must have. Call it after {@link #close}.
   */
  Map<String, Node> agreedTree() {
    Map<String, Node> tree = tree(1);
    assertThat(tree(2).equals(tree) && tree(3).equals(tree)).as("the replicas agree").isTrue();
    return tree;
  }

  /** A busy machine can cause an election at any time, and then this starts again. */
  private Map<String, Node> tree(int k) {
    return await().atMost(Duration.ofMinutes(10)).until(() -> readTree(k), whole -> true);
  }

  private Map<String, Node> readTree(int k) throws Exception {
    Map<String, Node> tree = new TreeMap<>();
    try (ZooKeeper zk = ours.credentials().connect("127.0.0.1:" + (ours.port() + k - 1))) {
      await().until(() -> zk.getChildren("/lock", false).isEmpty());
      await().until(() -> zk.getChildren(PASSING, false).isEmpty());
      zk.sync("/");
      for (String top : LASTING) {
        for (String path : ZKUtil.listSubTreeBFS(zk, top)) {
          Stat stat = new Stat();
          tree.put(path, new Node(new String(zk.getData(path, false, stat), UTF_8), stat));
        }
      }
    }
    return tree;
  }

  @Override
  public void close() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
