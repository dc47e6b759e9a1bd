package org.securekeeper.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.chaos.History.Node;
import org.securekeeper.chaos.History.Write;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;

/** Three replicas under a recorded workload go through every fault. SEED picks the order. */
class ChaosTrial {
  static final boolean QUICK = System.getProperty("chaos.quick") != null;
  private static final long SEED = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));

  @TempDir Path folder;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void whatClientsAreToldStaysTrueThroughEveryFault() throws Exception {
    Options options = Options.of("tickTime=500", "initLimit=10", "syncLimit=5", "snapCount=5000");
    try (Ensemble ours = new Ensemble(folder, 3, options);
        Faults faults = new Faults(ours)) {
      Workload load = new Workload(ours, SEED);
      int struck;
      try (load) {
        struck = strikeAll(ours, faults, load);
      }
      History history = load.history;
      Map<String, Node> tree = tree(ours, 1);
      assertThat(tree(ours, 2).equals(tree) && tree(ours, 3).equals(tree))
          .as("the replicas agree")
          .isTrue();
      assertThat(history.audit(tree)).isEmpty();
      History.linearize(history.writes, folder.resolve("history")).ok();
      assertThat(history.writes).extracting(Write::outcome).contains("ok", "badVersion");
      assertThat(List.of(history.consumed.size(), history.fenced.size()))
          .allMatch(count -> count > 10);
      System.out.printf(
          "%d faults; %d register writes, %d of unknown outcome; %d queue items; %d turns of the lock%n",
          struck,
          history.writes.size(),
          history.writes.stream().filter(write -> write.outcome().equals("unknown")).count(),
          history.queued.size(),
          history.fenced.size());
      assertPlantedFaultsAreCaught(history, tree);
    }
  }

  /** Each fault hits the leader once, and in the long run a follower too. */
  private static int strikeAll(Ensemble ours, Faults faults, Workload load) throws Exception {
    Random random = new Random(SEED);
    Runnable progress =
        () -> {
          int target = load.rounds.get() + (QUICK ? 100 : 300);
          await().until(() -> load.rounds.get() >= target || !load.history.faults.isEmpty());
          assertThat(load.history.faults).isEmpty();
        };
    int struck = 0;
    for (int pass = 0; pass < (QUICK ? 1 : 4); pass++) {
      List<Faults.Kind> kinds = new ArrayList<>(List.of(Faults.Kind.values()));
      Collections.shuffle(kinds, random);
      for (Faults.Kind kind : kinds) {
        progress.run();
        int leader = await().until(ours::leader, found -> true);
        int victim = pass % 2 == 0 ? leader : (leader + random.nextInt(2)) % 3 + 1;
        System.out.printf("%s: replica %d, with %d as the leader%n", kind, victim, leader);
        faults.strike(kind, victim, progress);
        struck++;
      }
    }
    return struck;
  }

  private static Map<String, Node> tree(Ensemble ours, int k) throws Exception {
    Map<String, Node> tree = new TreeMap<>();
    try (ZooKeeper zk = ours.credentials().connect(ours.address(k))) {
      await().until(() -> zk.getChildren("/lock", false).isEmpty());
      zk.sync("/");
      for (String top : List.of("/registers", "/queue", Workload.GUARDED)) {
        for (String path : ZKUtil.listSubTreeBFS(zk, top)) {
          Stat stat = new Stat();
          tree.put(path, new Node(new String(zk.getData(path, false, stat), UTF_8), stat));
        }
      }
    }
    return tree;
  }

  private void assertPlantedFaultsAreCaught(History history, Map<String, Node> tree)
      throws Exception {
    List<Write> writes = new ArrayList<>(history.writes);
    Write real =
        writes.stream()
            .filter(write -> write.outcome().equals("ok") && write.version() == 5)
            .findFirst()
            .orElseThrow();
    writes.add(real); // two clients are told that they made the same version
    assertThat(History.linearize(writes, folder.resolve("doubled")).failed()).contains("Illegal");
    writes.removeIf(real::equals);
    long late = System.nanoTime(); // a write takes effect long before it was asked for
    writes.add(new Write(real.register(), real.expected(), "ok", real.version(), late, late + 1));
    assertThat(History.linearize(writes, folder.resolve("early")).failed()).contains("Illegal");

    String item =
        tree.keySet().stream()
            .filter(path -> history.queued.containsKey(path) && !history.claimed.contains(path))
            .findFirst()
            .orElseThrow();
    tree.remove(item);
    history.fenced.put(Long.MAX_VALUE, history.fenced.get(history.fenced.firstKey()));
    assertThat(history.audit(tree))
        .containsExactly("lost " + item, "a lock's holder wrote after a later one");
  }
}
