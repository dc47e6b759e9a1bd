package org.securekeeper.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.history.internal.tenants.Limit;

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
  private static final int FLOODING_CLIENTS = 8;
  private static final String FLOODING = "busy-1";

  void measure(Target target) throws IOException, InterruptedException, KeeperException {
    try (Clients quiet = run.generator().connect(target, target.busy.get(0), QUIET_CLIENTS);
        Clients loud = flooder.connect(target, target.busy.get(1), FLOODING_CLIENTS)) {
      List<Run.Measurement> all = new ArrayList<>();
      all.add((same, notes) -> notes.add(ALONE, latencyOf(quiet)));
      for (long rate : new long[] {Limit.RATE.byDefault(), 5000}) {
        String limits = rate == Limit.RATE.byDefault() ? "default limits" : "--rate " + rate;
        all.add(
            beside(
                "SET, " + limits,
                rate,
                quiet,
                loud,
                (out, client, n) ->
                    Requests.set(out, Operations.HOMES.get(client), Operations.SIZE)));
        all.add(
            beside(
                "GET, " + limits,
                rate,
                quiet,
                loud,
                (out, client, n) -> Requests.get(out, Operations.HOMES.get(client))));
      }
      run.interleave(SECTION, List.of(target), 2, all);
    }
    new Tenancy(target).limit(FLOODING, Map.of());
  }

  private double seconds() {
    return 5 * run.seconds();
  }

  private Map<String, Double> latencyOf(Clients quiet) throws InterruptedException {
    Map<String, Double> figures =
        new LinkedHashMap<>(quiet.atRate(seconds(), QUIET_RATE, Operations.mix(Operations.SIZE)));
    figures.keySet().retainAll(List.of(Meter.P50, Meter.P99));
    return figures;
  }

  private Run.Measurement beside(
      String row, long rate, Clients quiet, Clients loud, Session.Workload flood) {
    return (target, notes) -> {
      new Tenancy(target).limit(FLOODING, Map.of(Limit.RATE, rate));
      var flooding = new FutureTask<>(() -> loud.during(seconds(), Operations.IN_FLIGHT, flood));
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
