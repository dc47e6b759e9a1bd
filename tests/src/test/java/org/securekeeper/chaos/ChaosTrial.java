package org.securekeeper.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.securekeeper.chaos.Patience.await;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.PurgeTxnLog;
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
  private static final boolean VERIFIED = System.getProperty("chaos.verified") != null;
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("chaos.minutes", 0));
  private static final long SEED = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
  private static final int PASSES = QUICK ? 1 : VERIFIED ? 2 : 4;
  private static final Options OPTIONS =
      VERIFIED
          ? Options.of(
                  "tickTime=500",
                  "initLimit=30",
                  "syncLimit=6",
                  "snapCount=200",
                  "extendedTypesEnabled=true")
              .flags("-Dznode.container.checkIntervalMs=500")
              .verified()
          : Options.of("tickTime=500", "initLimit=10", "syncLimit=5", "snapCount=5000");

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final Map<String, Long> totals = new LinkedHashMap<>();
  private Ensemble ours;
  private Faults faults;

  // These are null unless the deployment is verified.
  private Witnesses witnesses;
  private Alarms alarms;

  /** A round has a record of its own, which keeps that short enough to check. */
  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void whatClientsAreToldStaysTrueThroughEveryFault() throws Exception {
    try (Ensemble ensemble = ours = new Ensemble(folder, 3, OPTIONS);
        Faults started = faults = new Faults(ours, OPTIONS.flags());
        Witnesses wired = witnesses = VERIFIED ? new Witnesses(ours) : null) {
      alarms = VERIFIED ? new Alarms(ours) : null;
      if (VERIFIED) {
        ours.putInForce("/** all: anyone\nkeep /**\nlog /lock/**\nlog " + Workload.GUARDED + "\n");
      }
      long deadline = System.nanoTime() + LENGTH.toNanos();
      do {
        assertTimeoutPreemptively(Duration.ofMinutes(30), this::round);
      } while (System.nanoTime() - deadline < 0);
    }
  }

  private void round() throws Exception {
    Workload load = new Workload(ours, random.nextLong(), VERIFIED);
    try (load) {
      strikeAll(load);
    }
    History history = load.history;
    Map<String, Node> tree = load.agreedTree();
    assertThat(history.audit(tree)).isEmpty();
    History.linearize(history.writes, folder.resolve("history")).ok();
    assertThat(history.writes).extracting(Write::outcome).contains("ok", "badVersion");
    assertThat(List.of(history.consumed.size(), history.fenced.size()))
        .allMatch(count -> count > 10);
    add("register writes", history.writes.size());
    add(
        "of them with unknown outcome",
        history.writes.stream().filter(write -> write.outcome().equals("unknown")).count());
    add("queue items", history.queued.size());
    add("turns of the lock", history.fenced.size());
    if (VERIFIED) {
      concludeVerified(load);
    }
    System.out.println(
        totals.entrySet().stream()
            .map(total -> total.getValue() + " " + total.getKey())
            .collect(Collectors.joining("; ")));
    assertPlantedFaultsAreCaught(history, tree);
  }

  private void concludeVerified(Workload load) throws Exception {
    add("containers", load.batches.get());
    add("abandoned sessions", load.abandoned.get());
    add("versions read on each replica", assertVersionsAreWhole());
    totals.put("entries", alarms.awaitOneHistory());
    totals.put("audited events", assertArchivesAgree());
    alarms.assertNone();
    for (Alarms.Event event : Alarms.Event.values()) {
      totals.put(event.plural, alarms.count(event));
    }
    assertThat(totals).allSatisfy((what, total) -> assertThat(total).as(what).isPositive());
    for (int k = 1; k <= 3; k++) { // as autopurge would, or a long run fills the disk
      File data = ours.host(k).resolve("data").toFile();
      PurgeTxnLog.purge(data, data, 3);
    }
  }

  /** Each write of a register has made one version. Returns how many there are. */
  private long assertVersionsAreWhole() throws Exception {
    long count = 0;
    for (int k = 1; k <= 3; k++) {
      int replica = k;
      await().until(() -> ours.metric(replica, "securekeeper_archive_missing_entries") == 0);
      count =
          await().atMost(Duration.ofMinutes(10)).until(() -> readVersions(replica), all -> true);
    }
    return count;
  }

  private long readVersions(int k) throws Exception {
    String versions = "/zookeeper/securekeeper/versions/";
    long count = 0;
    try (ZooKeeper zk = ours.credentials().connect(ours.address(k))) {
      for (String name : zk.getChildren("/registers", false)) {
        String path = "/registers/" + name;
        List<String> zxids = zk.getChildren(versions + "list" + path, false);
        List<Integer> numbers = new ArrayList<>();
        for (String zxid : zxids) {
          Stat stat = new Stat();
          zk.getData(versions + zxid + path, false, stat);
          numbers.add(stat.getVersion());
        }
        int last = zk.exists(path, false).getVersion();
        assertThat(numbers).as(path).isEqualTo(IntStream.rangeClosed(0, last).boxed().toList());
        count += numbers.size();
      }
    }
    return count;
  }

  /** Returns how many events each has. */
  private long assertArchivesAgree() throws Exception {
    Set<List<String>> all = new HashSet<>();
    for (int k = 1; k <= 3; k++) {
      all.add(
          ours.audit(k).stream()
              .map(event -> event.get("zxid") + " " + event.get("path"))
              .toList());
    }
    assertThat(all.size()).as("different audits").isOne();
    return all.iterator().next().size();
  }

  private void add(String what, long count) {
    totals.merge(what, count, Long::sum);
  }

  /** Each fault hits the leader once, and in the long run a follower too. */
  private void strikeAll(Workload load) throws Exception {
    Runnable progress =
        () -> {
          int target = load.rounds.get() + (QUICK || VERIFIED ? 100 : 300);
          await().until(() -> load.rounds.get() >= target || !load.history.faults.isEmpty());
          assertThat(load.history.faults).isEmpty();
        };
    for (int pass = 0; pass < PASSES; pass++) {
      List<Enum<?>> kinds = new ArrayList<>(List.of(Faults.Kind.values()));
      kinds.addAll(VERIFIED ? List.of(VerifiedFaults.Kind.values()) : List.of());
      Collections.shuffle(kinds, random);
      for (Enum<?> kind : kinds) {
        progress.run();
        int leader = await().until(ours::leader, found -> true);
        int victim = pass % 2 == 0 ? leader : (leader + random.nextInt(2)) % 3 + 1;
        System.out.printf(
            "%tT %s: replica %d, with %d as the leader%n", LocalTime.now(), kind, victim, leader);
        if (kind instanceof VerifiedFaults.Kind further) {
          new VerifiedFaults(ours, faults, witnesses, alarms, load, random)
              .strike(further, victim, progress);
        } else {
          faults.strike((Faults.Kind) kind, victim, progress);
        }
        add("faults", 1);
        if (VERIFIED) {
          alarms.awaitAgreement();
          alarms.assertNone();
        }
      }
    }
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
