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
import org.securekeeper.owner.internal.state.OwnerState;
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

  /**
   * A replica that fails rests so many times as long as it took, so a stalling host costs little.
   */
  private static final int REST = 4;

  /** How a replica stands after a round. */
  public enum Condition {
    CURRENT,
    OUTDATED,
    SILENT
  }

  private final Provisioner.Report report;

  /** By System.nanoTime, when each replica may be tried again. */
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
    OwnerState state = store.state();
    boolean newLevel =
        state.isFloorDue() && state.lagging().containsAll(state.replicas().addresses());
    if (newLevel && due.stream().anyMatch(this::hasRested)) {
      provisioner.claimLevel();
    }
    for (String address : List.copyOf(due)) {
      if (hasRested(address) && deliver(provisioner, address)) {
        due.remove(address);
      }
    }
    if (store.state().canSwitchWrites() && !seen.isEmpty()) { // the next round delivers it
      store.save(store.state().switchingWrites());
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

  private boolean deliver(Provisioner provisioner, String address) throws IOException {
    long start = System.nanoTime();
    boolean done = !provisioner.round(List.of(address), false, Duration.ZERO).isEmpty();
    long end = System.nanoTime();
    resting.put(address, done ? end : end + REST * (end - start));
    return done;
  }

  private boolean hasRested(String address) {
    Long until = resting.get(address);
    return until == null || System.nanoTime() - until >= 0;
  }
}
