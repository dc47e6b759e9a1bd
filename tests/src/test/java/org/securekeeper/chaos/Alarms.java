package org.securekeeper.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Patience.await;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.provisioning.HistoryStatus;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;

/**
 * Watches an honest verified ensemble for an alarm, which would be false. Metrics start again with
 * each process, so it also reads the logs, and counts there how replicas have caught up.
 */
final class Alarms {
  enum Event {
    DIFF("catch-ups by diff", "Getting a diff from the leader"),
    TRUNCATION("by truncation", "Truncating log to get in sync"),
    TRUNCATION_REFUSED("of them given up for a snapshot", "snapshot goes beyond the leader's"),
    SNAPSHOT("by snapshot", "Getting a snapshot from leader"),
    SNAPSHOT_WRITTEN("snapshots written", "Snapshotting: ");

    final String plural;
    private final String logged;

    Event(String plural, String logged) {
      this.plural = plural;
      this.logged = logged;
    }
  }

  /** The last is ZooKeeper's, when two replicas' trees differ. */
  private static final List<String> SIGNS =
      List.of(
          "serves no client",
          "the host sent a reply",
          "was rolled back",
          "Digests are not matching");

  private final Ensemble ours;
  private final Map<Path, Long> read = new HashMap<>();
  private final Map<Event, Long> counts = new EnumMap<>(Event.class);

  Alarms(Ensemble ours) {
    this.ours = ours;
  }

  /** Call it while every replica runs. */
  void assertNone() throws IOException {
    readLogs();
    for (int k = 1; k <= 3; k++) {
      int replica = k;
      String metrics =
          await().until(() -> ours.word(replica, "mntr"), all -> all.contains("securekeeper_lies"));
      assertThat(metrics.lines())
          .filteredOn(line -> line.matches(".*securekeeper_(lies|ledger_halted|history_fault).*"))
          .allMatch(line -> line.matches(".*\\t0(\\.0)?"));
    }
  }

  long count(Event event) throws IOException {
    readLogs();
    return counts.getOrDefault(event, 0L);
  }

  private void readLogs() throws IOException {
    for (int k = 1; k <= 3; k++) {
      readOn(ours.host(k).resolve("server.log"));
      readOn(ours.witness(k).resolve("witness.log"));
    }
  }

  private void readOn(Path log) throws IOException {
    String text;
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(read.getOrDefault(log, 0L));
      text = new String(in.readAllBytes(), UTF_8);
    }
    text = text.substring(0, text.lastIndexOf('\n') + 1);
    read.merge(log, (long) text.getBytes(UTF_8).length, Long::sum);
    assertThat(text.lines().filter(line -> SIGNS.stream().anyMatch(line::contains)))
        .as(log.toString())
        .isEmpty();
    for (Event event : Event.values()) {
      counts.merge(
          event, text.lines().filter(line -> line.contains(event.logged)).count(), Long::sum);
    }
  }

  /**
   * Waits until every witness is past the longest history of now, and a majority have anchored that
   * much of each replica's. A witness anchors only what its own history contains.
   */
  void awaitAgreement() throws IOException {
    readLogs();
    long longest =
        await().until(this::replicas, all -> true).stream()
            .mapToLong(HistoryStatus::anchored)
            .max()
            .orElseThrow();
    await()
        .untilAsserted(
            () -> {
              assertThat(replicas()).allMatch(one -> one.anchored() >= longest);
              assertThat(witnesses())
                  .allMatch(one -> one.size() >= longest && one.problem().isEmpty());
            });
  }

  /** For when no client is left. Returns how many entries the history has. */
  long awaitOneHistory() {
    await()
        .untilAsserted(
            () -> {
              List<HistoryStatus.Witness> witnesses = witnesses();
              assertThat(witnesses.stream().map(HistoryStatus.Witness::root).distinct()).hasSize(1);
              assertThat(
                      Stream.concat(
                              witnesses.stream().map(one -> one.size() + " " + one.zxid()),
                              replicas().stream().map(one -> one.anchored() + " " + one.zxid()))
                          .distinct())
                  .hasSize(1);
            });
    return witnesses().get(0).size();
  }

  private List<HistoryStatus> replicas() throws IOException {
    List<HistoryStatus> all = new ArrayList<>();
    for (int k = 1; k <= 3; k++) {
      ReplicaStatus status = ReplicaStatus.ask(Address.parse(ours.address(k)));
      if (!status.ready()) {
        throw new IOException("replica " + k + " is not ready: " + status.problem());
      }
      all.add(status.history());
    }
    return all;
  }

  private List<HistoryStatus.Witness> witnesses() {
    return IntStream.rangeClosed(1, 3)
        .mapToObj(n -> HistoryStatus.Witness.ask(ours.witnessAddress(n), 1))
        .toList();
  }
}
