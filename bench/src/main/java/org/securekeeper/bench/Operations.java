package org.securekeeper.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.bench.Session.Workload;

/** The twelve cells of the SecureKeeper paper, and mixes of GET and SET. */
final class Operations {
  static final String PIPELINED = ", pipelined";
  static final String LATENCY = "Latency at half of stock's peak";
  static final String HALF_LOAD = "70:30, 32 clients";

  private static final int SIZE = 1024;
  private static final int CHILDREN = 20;
  static final int IN_FLIGHT = 200;

  /** Each client has a node of its own. */
  static final List<String> HOMES =
      IntStream.range(0, 300).mapToObj(i -> Run.ROOT + "/client-" + i).toList();

  private static final String LISTED = Run.ROOT + "/listed";

  private final Run run;
  private int directories;

  Operations(Run run) {
    this.run = run;
  }

  static String cellsSection(int replicas) {
    return replicas == 1 ? "One replica" : replicas + " replicas";
  }

  void prepare(Target target) throws InterruptedException {
    List<String> paths = new ArrayList<>(List.of(Run.ROOT, LISTED));
    paths.addAll(HOMES);
    IntStream.range(0, CHILDREN).forEach(i -> paths.add(LISTED + "/child-" + i));
    try (Clients one = run.generator().connect(target, 1)) {
      one.times(
          client -> paths.size(),
          IN_FLIGHT,
          (out, client, n) -> Requests.create(out, paths.get(n), SIZE, false));
    }
  }

  void cells(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    List<Run.Measurement> modes =
        List.of(
            (target, notes) -> cells(target, notes, 32, 1, ""),
            (target, notes) -> cells(target, notes, 4, IN_FLIGHT, PIPELINED));
    run.interleave(cellsSection(targets.get(0).addresses.size()), targets, run.warmUps(), modes);
  }

  private void cells(Target target, Run.Notes notes, int count, int inFlight, String mode)
      throws InterruptedException {
    double seconds = run.seconds();
    String base = Run.ROOT + "/made-" + directories++ + "-";
    List<String> parents = IntStream.range(0, count).mapToObj(client -> base + client).toList();
    try (Clients clients = run.generator().connect(target, count)) {
      target.settle();
      notes.add(
          "SET" + mode,
          clients.during(
              seconds, inFlight, (out, client, n) -> Requests.set(out, HOMES.get(client), SIZE)));
      notes.add(
          "GET" + mode,
          clients.during(
              seconds, inFlight, (out, client, n) -> Requests.get(out, HOMES.get(client))));
      notes.add(
          "LS" + mode,
          clients.during(seconds, inFlight, (out, client, n) -> Requests.list(out, LISTED)));

      clients.times(
          client -> 1, 1, (out, client, n) -> Requests.create(out, parents.get(client), 0, false));
      notes.add(
          "CREATE sequential" + mode,
          clients.during(
              seconds,
              inFlight,
              (out, client, n) -> Requests.create(out, parents.get(client) + "/n-", SIZE, true)));
      int[] numbered = clients.counts;
      Workload delete = (out, client, n) -> Requests.delete(out, child(parents.get(client), n));
      clients.times(client -> numbered[client], IN_FLIGHT, delete);

      notes.add(
          "CREATE" + mode,
          clients.during(
              seconds,
              inFlight,
              (out, client, n) ->
                  Requests.create(out, child(parents.get(client), n), SIZE, false)));
      int[] created = clients.counts;
      notes.add("DELETE" + mode, clients.times(client -> created[client], inFlight, delete));
    }
  }

  /** As a sequential create names it. */
  private static String child(String parent, int n) {
    return parent + "/n-" + Long.toString(10_000_000_000L + n).substring(1);
  }

  private static Workload mix(int size) {
    return (out, client, n) -> {
      if (n == 0 || ThreadLocalRandom.current().nextInt(10) < 3) {
        Requests.set(out, HOMES.get(client), size);
      } else {
        Requests.get(out, HOMES.get(client));
      }
    };
  }

  private Run.Measurement mix(String row, int count, int size) {
    return (target, notes) -> {
      try (Clients clients = run.generator().connect(target, count)) {
        target.settle();
        notes.add(row, clients.during(run.seconds(), 1, mix(size)));
      }
    };
  }

  /** For the mixes, where the cells have not warmed the servers. */
  void warm(List<Target> targets) throws InterruptedException {
    for (Target target : targets) {
      run.progress("warming " + target.variant.label);
      for (int round = 0; round < 8; round++) {
        try (Clients clients = run.generator().connect(target, 32)) {
          clients.during(1, round % 2 == 0 ? 20 : 1, mix(SIZE));
        }
        target.settle();
      }
    }
  }

  void mixes(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    run.interleave(
        "70:30 by payload, 32 clients",
        targets,
        0,
        IntStream.of(0, 256, 1024, 4096).mapToObj(size -> mix(size + " B", 32, size)).toList());
    run.interleave(
        "70:30 by clients, 1 KiB",
        targets,
        0,
        IntStream.of(1, 10, 100, 300)
            .mapToObj(count -> mix(count + " clients", count, SIZE))
            .toList());
  }

  void latency(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    run.interleave("Peak load", targets, 1, List.of(mix(HALF_LOAD, 32, SIZE)));
    double peak = run.results().bestTls("Peak load", Meter.THROUGHPUT, HALF_LOAD, true);
    run.interleave(
        LATENCY,
        targets,
        1,
        List.of(
            (target, notes) -> {
              try (Clients clients = run.generator().connect(target, 32)) {
                target.settle();
                Map<String, Double> figures =
                    clients.atRate(2 * run.seconds(), peak / 2, mix(SIZE));
                notes.add(HALF_LOAD, figures);
              }
            }));
  }
}
