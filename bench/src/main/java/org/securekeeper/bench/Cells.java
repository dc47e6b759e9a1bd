package org.securekeeper.bench;

import static org.securekeeper.bench.Operations.HOMES;
import static org.securekeeper.bench.Operations.IN_FLIGHT;
import static org.securekeeper.bench.Operations.SIZE;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.bench.Session.Workload;

/** The twelve cells of the SecureKeeper paper: six operations, one at a time and pipelined. */
final class Cells {
  static final int COUNT = 12;
  static final String VERIFIED = "Verified, one replica";
  static final String ARCHIVE = "Verified, writes with and without the archive";
  static final String MARKED = "Verified, with and without keep and log";
  static final String TENANT = "A tenant and a single ensemble";
  static final String VERIFIED_TENANT = "The same, verified";
  static final String TENANTS = "16 busy tenants of 256, and one with all their clients";
  static final String PIPELINED = ", pipelined";
  private static final int PIPELINES = 4;

  private final Run run;
  private final Pattern wanted;
  private int directories;

  /** It measures the cells whose names match {@code wanted}. */
  Cells(Run run, Pattern wanted) {
    this.run = run;
    this.wanted = wanted;
  }

  static String section(int replicas) {
    return replicas == 1 ? "One replica" : replicas + " replicas";
  }

  void measure(String section, List<Target> targets)
      throws IOException, InterruptedException, KeeperException {
    measure(section, targets, PIPELINES);
  }

  /** The same number of requests is in flight, however many clients share them. */
  void measure(String section, List<Target> targets, int pipelines)
      throws IOException, InterruptedException, KeeperException {
    if (targets.isEmpty()) {
      return;
    }
    try (Mode alone = new Mode(targets, 32, 1, "");
        Mode pipelined =
            new Mode(targets, pipelines, PIPELINES * IN_FLIGHT / pipelines, PIPELINED)) {
      List<Run.Measurement> all = new ArrayList<>(alone.measurements());
      all.addAll(pipelined.measurements());
      run.interleave(section, targets, run.warmUps(), all);
    }
  }

  /** One way of sending requests, with clients that stay connected to each target. */
  private final class Mode implements AutoCloseable {
    private final Map<Target, Clients> connected = new HashMap<>();
    private final int count;
    private final int inFlight;
    private final String suffix;

    Mode(List<Target> targets, int count, int inFlight, String suffix) {
      this.count = count;
      this.inFlight = inFlight;
      this.suffix = suffix;
      targets.forEach(target -> connected.put(target, run.generator().connect(target, count)));
    }

    List<Run.Measurement> measurements() {
      List<Run.Measurement> all = new ArrayList<>();
      add(all, "SET", (out, client, n) -> Requests.set(out, HOMES.get(client), SIZE));
      add(all, "GET", (out, client, n) -> Requests.get(out, HOMES.get(client)));
      add(all, "LS", (out, client, n) -> Requests.list(out, Operations.LISTED));
      if (isWanted("CREATE sequential")) {
        all.add((target, notes) -> createAndDelete(target, notes, true));
      }
      if (isWanted("CREATE") || isWanted("DELETE")) {
        all.add((target, notes) -> createAndDelete(target, notes, false));
      }
      return all;
    }

    private boolean isWanted(String operation) {
      return wanted.matcher(operation + suffix).matches();
    }

    private void add(List<Run.Measurement> all, String operation, Workload workload) {
      if (isWanted(operation)) {
        all.add(
            (target, notes) ->
                notes.add(
                    operation + suffix,
                    clientsOf(target).during(run.seconds(), inFlight, workload)));
      }
    }

    private Clients clientsOf(Target target) {
      return Objects.requireNonNull(connected.get(target));
    }

    private void createAndDelete(Target target, Run.Notes notes, boolean sequential)
        throws InterruptedException {
      Clients clients = clientsOf(target);
      String base = Run.ROOT + "/made-" + directories++ + "-";
      List<String> parents = IntStream.range(0, count).mapToObj(client -> base + client).toList();
      clients.prepare(
          client -> 1, (out, client, n) -> Requests.create(out, parents.get(client), 0, false));
      Workload create =
          (out, client, n) -> {
            String parent = parents.get(client);
            Requests.create(out, sequential ? parent + "/n-" : child(parent, n), SIZE, sequential);
          };
      notes.add(
          (sequential ? "CREATE sequential" : "CREATE") + suffix,
          clients.during(run.seconds(), inFlight, create));
      int[] made = clients.counts;
      Workload delete = (out, client, n) -> Requests.delete(out, child(parents.get(client), n));
      if (sequential) {
        clients.times(client -> made[client], IN_FLIGHT, delete);
      } else {
        notes.add("DELETE" + suffix, clients.times(client -> made[client], inFlight, delete));
      }
    }

    @Override
    public void close() {
      connected.values().forEach(Clients::close);
    }
  }

  /** As a sequential create names it. */
  private static String child(String parent, int n) {
    return parent + "/n-" + Long.toString(10_000_000_000L + n).substring(1);
  }
}
