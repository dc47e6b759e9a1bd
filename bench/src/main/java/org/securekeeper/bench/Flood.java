package org.securekeeper.bench;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;

/**
 * A quiet tenant's latency, while another sends as much as its limits let it.
 *
 * @param flooder a generator of its own, so that the quiet tenant's requests leave on time
 */
record Flood(Run run, Generator flooder) {
  static final String SECTION = "A quiet tenant beside a flood";
  static final String ALONE = "alone";
  static final String FLOOD_RATE = "the flood's ops/s";
  private static final int QUIET_CLIENTS = 4;
  private static final int QUIET_RATE = 1000;

  void measure(Target target) throws IOException, InterruptedException, KeeperException {
    try (Clients quiet = run.generator().connect(target, target.busy.get(0), QUIET_CLIENTS);
        Clients few = flooder.connect(target, target.busy.get(1), 8);
        Clients many = flooder.connect(target, target.busy.get(1), Operations.HOMES.size())) {
      Session.Workload get = (out, client, n) -> Requests.get(out, Operations.HOMES.get(client));
      run.interleave(
          SECTION,
          List.of(target),
          2,
          List.of(
              (same, notes) -> notes.add(ALONE, latencyOf(quiet)),
              beside("SET", quiet, few, Operations.IN_FLIGHT, set(Operations.SIZE)),
              beside("GET", quiet, few, Operations.IN_FLIGHT, get),
              beside("SET from 300 clients", quiet, many, 4, set(Operations.SIZE)),
              beside("SET of 64 KiB", quiet, few, 20, set(64 << 10)),
              beside("SET of 1 MB", quiet, few, 2, set(1_000_000))));
    }
  }

  private static Session.Workload set(int size) {
    return (out, client, n) -> Requests.set(out, Operations.HOMES.get(client), size);
  }

  private double seconds() {
    return 15 * run.seconds();
  }

  private Map<String, Double> latencyOf(Clients quiet) throws InterruptedException {
    Map<String, Double> figures =
        new LinkedHashMap<>(quiet.atRate(seconds(), QUIET_RATE, Operations.mix(Operations.SIZE)));
    figures.keySet().retainAll(List.of(Meter.P50, Meter.P99));
    return figures;
  }

  private Run.Measurement beside(
      String row, Clients quiet, Clients loud, int inFlight, Session.Workload flood) {
    return (target, notes) -> {
      var flooding = new FutureTask<>(() -> loud.during(seconds(), inFlight, flood));
      new Thread(flooding).start();
      Map<String, Double> figures = latencyOf(quiet);
      try {
        figures.put(FLOOD_RATE, flooding.get().getOrDefault(Meter.THROUGHPUT, 0.0));
      } catch (ExecutionException e) {
        throw new IOException("The flood has failed", e);
      }
      notes.add(row, figures);
    };
  }
}
