package org.securekeeper.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Patience.await;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.securekeeper.chaos.Alarms.Event;
import org.securekeeper.kit.Ensemble;

/** The further faults of a verified ensemble. */
record VerifiedFaults(
    Ensemble ours,
    Faults replicas,
    Witnesses witnesses,
    Alarms alarms,
    Workload load,
    Random random) {
  enum Kind {
    KILL_WITNESS,
    CUT_WITNESS,
    KILL_MOST_WITNESSES,
    CUT_MOST_WITNESSES,
    MOVE_SESSIONS,
    FLICKER,
    FALL_BEHIND,
    TRUNCATE,
    TRUNCATE_INTO_SNAPSHOT,
    KILL_DURING_ELECTION,
    KILL_ALL
  }

  /** A leader keeps this many transactions in memory, and sends a snapshot for more. */
  private static final int DIFF_MAX = 500;

  private static final String SIZE = "securekeeper_history_size";

  /** Strikes replica or witness {@code k}, and mends it once {@code meanwhile} has run. */
  void strike(Kind kind, int k, Runnable meanwhile) throws Exception {
    switch (kind) {
      case KILL_WITNESS, CUT_WITNESS -> {
        witnesses.strike(k, kind == Kind.KILL_WITNESS);
        meanwhile.run();
        witnesses.mend(k, kind == Kind.KILL_WITNESS);
      }
      case KILL_MOST_WITNESSES, CUT_MOST_WITNESSES ->
          loseMostWitnesses(k, kind == Kind.KILL_MOST_WITNESSES);
      case MOVE_SESSIONS -> {
        load.disconnect();
        new MovingSession(ours).travelFrom(k);
      }
      case FLICKER -> flicker(k);
      case FALL_BEHIND -> {
        replicas.kill(k);
        long from = await().until(() -> ours.metric(next(k), SIZE), size -> true);
        await().until(() -> ours.metric(next(k), SIZE) > from + DIFF_MAX);
        replicas.launch(k);
      }
      case TRUNCATE, TRUNCATE_INTO_SNAPSHOT -> truncate(kind == Kind.TRUNCATE_INTO_SNAPSHOT);
      case KILL_DURING_ELECTION -> {
        replicas.kill(k);
        TimeUnit.MILLISECONDS.sleep(random.nextInt(800)); // picks the moment
        replicas.kill(next(k));
        replicas.launch(k);
        meanwhile.run();
        replicas.launch(next(k));
      }
      case KILL_ALL -> killAll(k);
    }
    replicas.awaitAll();
  }

  private static int next(int k) {
    return k % 3 + 1;
  }

  /** No write is acknowledged meanwhile. A replica dies with entries that no majority has. */
  private void loseMostWitnesses(int k, boolean kill) throws Exception {
    try (Pipeline client = session(k)) {
      witnesses.strike(k, kill);
      witnesses.strike(next(k), kill);
      client.create(Workload.MOVED + "/unwitnessed-", CreateMode.PERSISTENT_SEQUENTIAL);
      await().until(() -> ours.metric(k, "securekeeper_witnesses_serving") < 2);
      assertThat(client.staysSilent(500)).as("a write waits for the witnesses").isTrue();
    }
    replicas.kill(k);
    replicas.launch(k);
    witnesses.mend(k, kill);
    witnesses.mend(next(k), kill);
  }

  /** The replica's connections break again and again, also while it catches up. */
  private void flicker(int k) throws Exception {
    for (int i = 0; i < 6; i++) {
      replicas.mend(k);
      TimeUnit.MILLISECONDS.sleep(random.nextInt(600)); // picks the moment
    }
  }

  /**
   * The leader logs writes that nobody else gets. ZooKeeper has it truncate them only if the next
   * leader has committed nothing, so the clients rest. A session that expires can still spoil it.
   */
  private void truncate(boolean intoSnapshot) throws Exception {
    load.close();
    Event wanted = intoSnapshot ? Event.TRUNCATION_REFUSED : Event.TRUNCATION;
    long before = alarms.count(wanted);
    for (int attempt = 0; attempt < 10 && alarms.count(wanted) == before; attempt++) {
      await().until(this::nothingWillExpire);
      int leader = await().until(ours::leader, found -> true);
      try (Pipeline client = session(leader)) {
        replicas.cut(leader);
        for (int i = 0; i < 5; i++) {
          client.create(Workload.MOVED + "/dropped-", CreateMode.PERSISTENT_SEQUENTIAL);
        }
        assertThat(client.acknowledged(5)).isZero();
      }
      replicas.awaitOutOfService(leader);
      if (intoSnapshot) {
        replicas.order(leader, MortalReplica.Order.WRITE_SNAPSHOT);
      }
      await().until(() -> ours.leader() != leader);
      replicas.mend(leader);
      replicas.awaitAll();
    }
    assertThat(alarms.count(wanted)).as(wanted.name()).isGreaterThan(before);
    load.start();
  }

  private boolean nothingWillExpire() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      return zk.getChildren(Workload.PASSING, false).isEmpty();
    }
  }

  private void killAll(int k) throws Exception {
    List<Integer> all = List.of(k, next(k), next(next(k)));
    for (int one : all) {
      replicas.kill(one);
      witnesses.strike(one, true);
    }
    for (int one : all) {
      replicas.launch(one);
      witnesses.launch(one);
    }
  }

  private Pipeline session(int k) {
    return await()
        .until(
            () -> {
              Pipeline client = new Pipeline(ours.credentials().sslContext(true), ours.port(k));
              try {
                client.start(30_000);
                return client;
              } catch (IOException refused) {
                client.close();
                throw refused;
              }
            },
            opened -> true);
  }
}
