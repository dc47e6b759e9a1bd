package org.securekeeper.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Patience.await;

import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Tenant;

/**
 * Five tenants of three replicas go through every fault, each under a recorded workload. Two have
 * no keys on whichever replica leads, one has no witness, and the other two must go on all the
 * while.
 */
class TenantChaosTrial {
  private static final int PASSES = ChaosTrial.QUICK ? 1 : 2;
  private static final List<String> VERIFIED = List.of("sound", "keyless", "unwitnessed");
  private static final List<String> PLAIN = List.of("plain", "unnumbered");
  private static final List<String> UNPROVISIONED = List.of("keyless", "unnumbered");
  private static final List<String> UNTROUBLED = List.of("sound", "plain");
  private static final Options OPTIONS =
      Options.of(
              "tickTime=500",
              "initLimit=30",
              "syncLimit=6",
              "snapCount=500",
              "extendedTypesEnabled=true")
          .flags("-Dznode.container.checkIntervalMs=500")
          .sharedBy(Stream.concat(VERIFIED.stream(), PLAIN.stream()).toArray(String[]::new));

  @TempDir Path folder;
  private final Random random =
      new Random(Long.parseLong(System.getenv().getOrDefault("SEED", "1")));
  private final Map<String, Workload> loads = new TreeMap<>();
  private Ensemble shared;
  private Faults faults;

  private Tenant tenant(String name) {
    return new Tenant(shared, name);
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void oneTenantsTroublesAreNoOthers() throws Exception {
    for (String name : VERIFIED) {
      Tenant.init(folder, name, 1);
    }
    try (Ensemble ensemble = shared = new Ensemble(folder, 3, OPTIONS);
        Faults started = faults = new Faults(shared, OPTIONS.flags())) {
      for (String name : VERIFIED) {
        shared.launchWitness(tenant(name).witness(1));
      }
      try {
        for (String name : OPTIONS.tenants()) {
          loads.put(name, new Workload(tenant(name), random.nextLong(), true));
        }
        loads.get("unnumbered").outages.add(Code.SYSTEMERROR);
        strikeAll();
      } finally {
        for (Workload load : loads.values()) {
          load.close();
        }
      }
      for (var one : loads.entrySet()) {
        judge(one.getKey(), one.getValue());
      }
      shared.assertNoAlarm();
    }
  }

  private void strikeAll() throws Exception {
    for (int pass = 0; pass < PASSES; pass++) {
      var kinds = new ArrayList<>(EnumSet.range(Faults.Kind.KILL, Faults.Kind.KILL_ENCLAVES));
      Collections.shuffle(kinds, random);
      for (Faults.Kind kind : kinds) {
        progress(loads.keySet());
        shared.killWitness(tenant("unwitnessed").witness(1));
        int leader = deposeKeys();
        progress(UNTROUBLED);
        int victim = pass % 2 == 0 ? leader : leader % 3 + 1;
        System.out.printf(
            "%tT %s: replica %d, with %d as the leader%n", LocalTime.now(), kind, victim, leader);
        faults.strike(kind, victim, () -> progress(UNTROUBLED));
        tenant("sound").asOwner("rotate").ok();
        progress(UNTROUBLED);
        shared.launchWitness(tenant("unwitnessed").witness(1));
        for (String name : UNPROVISIONED) {
          await().until(() -> tenant(name).asOwner("provision").code() == 0);
        }
      }
    }
    progress(loads.keySet());
  }

  /** Restarts one replica without two tenants' keys, and others until it leads. Returns it. */
  private int deposeKeys() throws Exception {
    int keyless = 1 + random.nextInt(3);
    faults.kill(keyless);
    for (String name : UNPROVISIONED) {
      tenant(name).loseKeys(keyless);
    }
    faults.launch(keyless);
    faults.awaitAll();
    while (await().until(shared::leader, found -> true) != keyless) {
      int leader = shared.leader();
      int third = 6 - keyless - leader;
      faults.kill(third); // which falls behind, and so loses the next election
      progress(UNTROUBLED);
      faults.kill(leader);
      faults.launch(third);
      await().until(shared::leader, found -> true);
      faults.launch(leader);
      faults.awaitAll();
    }
    for (String name : UNPROVISIONED) {
      assertThat(tenant(name).metric(keyless, "ready")).isZero();
    }
    await().until(() -> tenant("unwitnessed").metric(keyless, "ready") == 0);
    return keyless;
  }

  private void progress(Collection<String> names) {
    Map<String, Integer> targets =
        names.stream()
            .collect(Collectors.toMap(name -> name, name -> loads.get(name).rounds.get() + 60));
    targets.forEach(
        (name, target) -> {
          Workload load = loads.get(name);
          await()
              .alias(name)
              .until(() -> load.rounds.get() >= target || !load.history.faults.isEmpty());
          assertThat(load.history.faults).as(name).isEmpty();
        });
  }

  private void judge(String name, Workload load) throws Exception {
    History history = load.history;
    assertThat(history.audit(load.agreedTree())).as(name).isEmpty();
    History.linearize(history.writes, folder.resolve(name + ".history")).ok();
    assertThat(List.of(history.writes.size(), history.consumed.size(), history.fenced.size()))
        .as(name)
        .allMatch(count -> count > 10);
    System.out.printf(
        "%s: %d register writes; %d queue items; %d turns of the lock%n",
        name, history.writes.size(), history.queued.size(), history.fenced.size());
    for (int k = 1; k <= 3 && VERIFIED.contains(name); k++) {
      Path data = shared.host(k).resolve("data");
      await()
          .untilAsserted(
              () -> tenant(name).asOwner("audit", "--path", Workload.GUARDED, "--from", data).ok());
    }
  }
}
