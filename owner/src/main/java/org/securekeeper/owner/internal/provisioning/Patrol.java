package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Sha256;

/**
 * The key service's rounds. Unlike a command, a round waits for nobody: it serves the replicas that
 * answer at once, those without keys first, and leaves the rest to a later round. It is for one
 * thread.
 */
public final class Patrol {
  private static final int ANSWER_SECONDS = 2;
  private static final Duration FLOOR_PATIENCE = Duration.ofSeconds(2);
  private static final Duration BETWEEN_RETENTIONS = Duration.ofMinutes(10);

  /**
   * Whatever has failed rests so many times as long as it took, so a stalling host costs little.
   */
  private static final int REST = 4;

  private static final String WITNESSES = "the witnesses";
  private static final String RETENTION = "the retention";

  /** How a replica stands after a round. */
  public enum Condition {
    CURRENT,
    OUTDATED,
    SILENT
  }

  private final Provisioner.Report report;

  /** By System.nanoTime, when a replica or another task may be tried again. */
  private final Map<String, Long> resting = new HashMap<>();

  public Patrol(Provisioner.Report report) {
    this.report = report;
  }

  /** Returns the condition of each admitted replica. */
  public Map<String, Condition> round(Delivery delivery) throws IOException {
    StateStore store = delivery.store();
    Provisioner provisioner = new Provisioner(delivery, report);
    Map<String, Sighting> seen =
        Sighting.ofAll(
            store.state().replicas().addresses(), store.state().deployment(), ANSWER_SECONDS);
    delivery.standing().heedAll(seen);
    provisioner.noticeExpiries();
    Set<String> due = new LinkedHashSet<>();
    seen.keySet().stream()
        .filter(address -> isDue(delivery, address, Objects.requireNonNull(seen.get(address))))
        .sorted(
            Comparator.comparing(
                address -> Objects.requireNonNull(seen.get(address)).manifest().serial() > 0))
        .forEach(due::add);
    if (due.stream().anyMatch(this::hasRested) && store.state().isFloorDue()) {
      provisioner.claimLevel();
    }
    for (String address : List.copyOf(due)) {
      if (attempt(
          address, () -> !provisioner.round(List.of(address), false, Duration.ZERO).isEmpty())) {
        due.remove(address);
      }
    }
    if (store.state().canSwitchWrites() && !seen.isEmpty()) { // the next round delivers it
      store.save(store.state().switchingWrites());
    }
    attempt(
        WITNESSES,
        () -> provisioner.seedWitnesses() && provisioner.raiseFloorIfDue(FLOOR_PATIENCE));
    if (hasRested(RETENTION) && due.isEmpty()) {
      resting.put(RETENTION, System.nanoTime() + BETWEEN_RETENTIONS.toNanos());
      provisioner.advanceRetention();
    }
    return conditions(delivery, seen.keySet(), due);
  }

  private static boolean isDue(Delivery delivery, String address, Sighting seen) {
    Replicas replicas = delivery.store().state().replicas();
    Replicas.Replica known = replicas.get(address);
    return replicas.isBehind(known, delivery.clock().instant())
        || !Arrays.equals(Sha256.of(seen.manifest().fields()), known.manifestHash());
  }

  private Map<String, Condition> conditions(
      Delivery delivery, Set<String> answered, Set<String> due) {
    Replicas replicas = delivery.store().state().replicas();
    Map<String, Condition> all = new LinkedHashMap<>();
    for (String address : replicas.addresses()) {
      boolean outdated =
          due.contains(address)
              || replicas.isBehind(replicas.get(address), delivery.clock().instant());
      all.put(
          address,
          !answered.contains(address)
              ? Condition.SILENT
              : outdated ? Condition.OUTDATED : Condition.CURRENT);
      if (!answered.contains(address)) {
        report.failed(address, "it does not answer");
      }
    }
    return all;
  }

  private interface Task {
    boolean succeeds() throws IOException;
  }

  private boolean attempt(String what, Task task) throws IOException {
    if (!hasRested(what)) {
      return false;
    }
    long start = System.nanoTime();
    boolean done = task.succeeds();
    long end = System.nanoTime();
    resting.put(what, done ? end : end + REST * (end - start));
    return done;
  }

  private boolean hasRested(String what) {
    Long until = resting.get(what);
    return until == null || System.nanoTime() - until >= 0;
  }
}
