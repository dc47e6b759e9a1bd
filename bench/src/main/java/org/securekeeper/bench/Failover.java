package org.securekeeper.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Throughput over time while the leader is killed and restarted, and then a follower is killed. */
record Failover(Run run) {
  static final String SECTION = "Leader killed at 3 s, a follower at 15 s";

  private static final int SECONDS = 19;
  private static final int CLIENTS = 18;

  void measure(Target target) throws IOException, InterruptedException {
    run.progress("failover on " + target.variant.label);
    List<ZooKeeper> clients = new ArrayList<>();
    for (int i = 0; i < CLIENTS; i++) {
      clients.add(JavaClient.connect(target, target.connectString()));
    }
    int leader = target.awaitServing(run.generator()).indexOf("leader");
    AtomicLongArray done = new AtomicLongArray(SECONDS);
    long start = System.nanoTime();
    var workers =
        clients.stream()
            .map(
                zk ->
                    CompletableFuture.runAsync(
                        () -> work(zk, start, done), task -> new Thread(task).start()))
            .toList();
    sleepUntil(start, 3);
    target.kill(leader);
    sleepUntil(start, 7);
    target.restart(leader);
    int follower = target.awaitServing(run.generator()).indexOf("follower");
    sleepUntil(start, 15);
    target.kill(follower);
    workers.forEach(CompletableFuture::join);
    for (ZooKeeper zk : clients) {
      zk.close();
    }
    for (int second = 0; second < SECONDS; second++) {
      run.results()
          .add(
              SECTION,
              second + " s",
              target.variant,
              Map.of(Meter.THROUGHPUT, (double) done.get(second)));
    }
  }

  private static void sleepUntil(long start, int second) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
  }

  private static void work(ZooKeeper zk, long start, AtomicLongArray done) {
    String path = Run.ROOT + "/client-0";
    for (int second = 0; second < SECONDS; ) {
      boolean answered = true;
      try {
        if (ThreadLocalRandom.current().nextInt(10) < 3) {
          zk.setData(path, new byte[1024], -1);
        } else {
          zk.getData(path, false, null);
        }
      } catch (KeeperException.ConnectionLossException expected) {
        answered = false;
      } catch (KeeperException | InterruptedException e) {
        throw new IllegalStateException("an operation failed during the failover", e);
      }
      second = (int) TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
      if (answered && second < SECONDS) {
        done.incrementAndGet(second);
      }
    }
  }
}
