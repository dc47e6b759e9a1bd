package org.securekeeper.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.bench.Session.Workload;

/** How long a write waits while a replica with a large tree writes a snapshot, or restarts. */
record LargeTree(Run run) {
  static final String SNAPSHOT = "Verified, a snapshot";
  static final String STALL = "longest wait of a write, ms";
  static final String RESTART = "Verified, a restart";
  static final String MILLIS = "ms until a write succeeds";

  /** ZooKeeper takes a snapshot after at most 100,000 writes. These come in small bursts. */
  private static final int BURSTS_MAX = 2000;

  private static final int BURST = 100;

  private static final Workload SET =
      (out, client, n) -> Requests.set(out, Operations.HOMES.get(client), 100);

  void measure(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    int count = run.quick() ? 100_000 : 1_000_000;
    String row = "%,d nodes".formatted(count);
    for (Target target : targets) {
      new Scale(run).plant(target, 0, count);
      awaitEndOfSnapshot(target);
    }
    run.interleave(
        SNAPSHOT, targets, 1, List.of((target, notes) -> notes.add(row, snapshot(target))));
    run.interleave(
        RESTART, targets, 0, List.of((target, notes) -> notes.add(row, restart(target))));
  }

  /** One client writes until a snapshot begins. Another's writes are timed until that has ended. */
  private Map<String, Double> snapshot(Target target) throws IOException, InterruptedException {
    List<String> former = target.snapshots();
    try (Clients filler = run.generator().connect(target, 1);
        Clients timed = run.generator().connect(target, 1)) {
      for (int burst = 0; burst < BURSTS_MAX; burst++) {
        long start = System.nanoTime();
        Clients.Watch watch = timed.watch(SET);
        filler.prepare(client -> BURST, SET);
        if (!former.containsAll(target.snapshots())) {
          awaitEndOfSnapshot(target);
          target.profile.cover(start, 1);
          return Map.of(STALL, watch.end());
        }
        watch.end();
      }
    }
    throw new IOException(target.variant.label + " takes no snapshot.");
  }

  private static void awaitEndOfSnapshot(Target target) throws InterruptedException {
    while (target.isWritingSnapshot()) {
      TimeUnit.MILLISECONDS.sleep(50);
    }
  }

  /** After {@code kill -9}, from the launch. The witness runs on. */
  private Map<String, Double> restart(Target target) throws IOException, InterruptedException {
    target.kill(0);
    long start = System.nanoTime();
    target.restart(0);
    target.awaitServing(run.generator());
    double millis;
    try (Clients one = run.generator().connect(target, 1)) {
      one.prepare(client -> 1, SET);
      millis = (System.nanoTime() - start) / 1e6;
      target.profile.cover(start, 1);
    }
    target.settle();
    return Map.of(MILLIS, millis);
  }
}
