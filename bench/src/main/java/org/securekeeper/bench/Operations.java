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

/** The nodes that the loads use, and mixes of GET and SET. */
final class Operations {
  static final String LATENCY = "Latency at half of stock's peak";
  static final String HALF_LOAD = "70:30, 32 clients";

  static final int SIZE = 1024;
  private static final int CHILDREN = 20;
  static final int IN_FLIGHT = 200;

  /** Each client has a node of its own. */
  static final List<String> HOMES =
      IntStream.range(0, 300).mapToObj(i -> Run.ROOT + "/client-" + i).toList();

  static final String LISTED = Run.ROOT + "/listed";

  private final Run run;

  Operations(Run run) {
    this.run = run;
  }

  void prepare(Target target) throws InterruptedException {
    List<String> paths = new ArrayList<>(List.of(Run.ROOT, LISTED));
    paths.addAll(HOMES);
    IntStream.range(0, CHILDREN).forEach(i -> paths.add(LISTED + "/child-" + i));
    try (Clients each = run.generator().connect(target, Math.max(1, target.busy.size()))) {
      each.prepare(
          client -> paths.size(),
          (out, client, n) -> Requests.create(out, paths.get(n), SIZE, false));
    }
  }

  static Workload mix(int size) {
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
