package org.securekeeper.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.bench.Session.Workload;

/** Many connections, many nodes and many children. */
record Scale(Run run) {
  static final String MEMORY = "Memory";
  static final String BYTES = "bytes";
  static final String CONNECTION = "an idle connection";
  static final String GROWN = "the same, after 2,000 revocations and with 10,000 rules";
  static final String NODES = "GET by nodes";
  static final String CHILDREN = "LS by children";
  static final String CHANGED = "LS by children, with a new one each time";
  static final String CHILD_CPU = "server CPU ns/child";

  private static final int CLIENTS = 1000;
  private static final int FAN_OUT = 1000;

  /** Call it on servers that have had few connections, so that no freed memory is used again. */
  void connections(List<Target> targets, String row) throws IOException, InterruptedException {
    for (Target target : targets) {
      for (int i = 0; i < 10; i++) { // the compiler's memory is not the connections'
        run.generator().connect(target, 20).close();
      }
      target.settle();
      long before = target.liveHeap() + target.nativeMemory();
      try (Clients idle = run.generator().connect(target, CLIENTS)) {
        idle.times(client -> 1, 1, (out, client, n) -> Requests.get(out, "/"));
        double each = (double) (target.liveHeap() + target.nativeMemory() - before) / CLIENTS;
        run.results().add(MEMORY, row, target.variant, Map.of(BYTES, each));
      }
    }
  }

  private static String node(int index) {
    return "/tree-" + index / FAN_OUT + "/node-" + index % FAN_OUT;
  }

  /** Adds nodes of 100 bytes to the {@code first} that exist, until there are {@code count}. */
  void plant(Target target, int first, int count)
      throws IOException, InterruptedException, KeeperException {
    run.progress("making %,d nodes on %s".formatted(count, target.variant.label));
    try (Clients one = run.generator().connect(target, 1)) {
      one.times(
          client -> (count - first) / FAN_OUT,
          200,
          (out, client, n) -> Requests.create(out, "/tree-" + (first / FAN_OUT + n), 0, false));
      one.times(
          client -> count - first,
          800,
          (out, client, n) -> Requests.create(out, node(first + n), 100, false));
    }
  }

  void nodes(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    int most = run.quick() ? 100_000 : 1_000_000;
    for (int count : List.of(most / 10, most)) {
      int first = count == most ? most / 10 : 0;
      for (Target target : targets) {
        long before = target.liveHeap();
        plant(target, first, count);
        if (count == most) {
          double each = (double) (target.liveHeap() - before) / (count - first);
          run.results().add(MEMORY, "a node of 100 B", target.variant, Map.of(BYTES, each));
        }
      }
      run.interleave(
          NODES,
          targets,
          1,
          List.of(
              (target, notes) -> {
                try (Clients clients = run.generator().connect(target, 4)) {
                  notes.add(
                      "%,d nodes".formatted(count),
                      clients.during(
                          run.seconds(),
                          200,
                          (out, client, n) ->
                              Requests.get(out, node(ThreadLocalRandom.current().nextInt(count)))));
                }
              }));
    }
  }

  void children(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    for (int count : List.of(10_000, 100_000)) {
      String parent = "/parent-" + count;
      for (Target target : targets) {
        try (Clients one = run.generator().connect(target, 1)) {
          one.times(
              client -> count + 1,
              800,
              (out, client, n) ->
                  Requests.create(out, n == 0 ? parent : parent + "/child-" + n, 0, false));
        }
      }
      Workload same = (out, client, n) -> Requests.list(out, parent);
      Workload changed =
          (out, client, n) -> {
            if (n % 2 == 0) {
              Requests.create(out, parent + "/new-", 0, true);
            } else {
              Requests.list(out, parent);
            }
          };
      Run shorter = run.ofLongRounds();
      shorter.interleave(CHILDREN, targets, 3, List.of(listings(count, 1, same)));
      shorter.interleave(CHANGED, targets, 3, List.of(listings(count, 2, changed)));
    }
  }

  /** Two million names in all, over a new connection. Each listing takes {@code requests}. */
  private Run.Measurement listings(int children, int requests, Workload workload) {
    return (target, notes) -> {
      try (Clients one = run.generator().connect(target, 1)) {
        var figures = one.times(client -> requests * 2_000_000 / children, 1, workload);
        double each = 1e3 * requests * Objects.requireNonNull(figures.get(Meter.CPU)) / children;
        notes.add("%,d children".formatted(children), Map.of(CHILD_CPU, each));
      }
    };
  }
}
