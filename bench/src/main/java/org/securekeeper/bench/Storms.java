package org.securekeeper.bench;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;
import org.securekeeper.bench.Session.Workload;

/**
 * Crowds that all connect, or all ask for a large reply, at the same moment, and how long that
 * makes a client wait who was there before.
 *
 * @param bystander a generator of its own for that client, since the crowd keeps the other busy
 */
record Storms(Run run, Generator bystander) {
  static final String STORM = "2,000 clients at once";
  static final String CONNECT = "connect";
  static final String SESSIONS = "sessions/s";
  static final String REFUSED = "refused";
  static final String HERD = "A herd of 500";
  static final String WORST_WAIT = "a reader's worst wait, ms";

  private static final int STORM_CLIENTS = 2000;
  private static final int HERD_CLIENTS = 500;
  private static final int LARGE_VALUE = 1_000_000;
  private static final int NAMES = 10_000;
  private static final String LARGE = Run.ROOT + "/large";

  void measure(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    run.interleave(STORM, targets, 1, List.of(this::storm));
    for (Target target : targets) {
      try (Clients one = run.generator().connect(target, 1)) {
        one.prepare(
            client -> NAMES + 1,
            (out, client, n) ->
                Requests.create(
                    out, n == 0 ? LARGE : LARGE + "/child-" + n, n == 0 ? LARGE_VALUE : 0, false));
      }
    }
    run.interleave(
        HERD,
        targets,
        1,
        List.of(
            herd("GET of 1 MB", (out, client, n) -> Requests.get(out, LARGE)),
            herd("LS of 10,000", (out, client, n) -> Requests.list(out, LARGE))));
  }

  private void storm(Target target, Run.Notes notes) throws InterruptedException {
    try (Clients reader = bystander.connect(target, 1)) {
      Clients.Watch watch = reader.watch(Storms::read);
      Meter meter = new Meter(target);
      try (Clients crowd = run.generator().connectWhoeverCan(target, STORM_CLIENTS)) {
        double rate = (STORM_CLIENTS - crowd.refused) / meter.seconds();
        notes.add(CONNECT, Map.of(SESSIONS, rate));
        notes.add(CONNECT, Map.of(WORST_WAIT, watch.end()));
        notes.add(CONNECT, Map.of(REFUSED, (double) crowd.refused));
        notes.add(CONNECT, meter.costs(STORM_CLIENTS));
      }
    }
    target.settle();
  }

  private Run.Measurement herd(String row, Workload request) {
    return (target, notes) -> {
      try (Clients reader = bystander.connect(target, 1);
          Clients herd = run.generator().connect(target, HERD_CLIENTS)) {
        herd.prepare(client -> 1, Storms::read);
        target.settle();
        Clients.Watch watch = reader.watch(Storms::read);
        Meter meter = new Meter(target);
        herd.prepare(client -> 1, request);
        double rate = HERD_CLIENTS / meter.seconds();
        notes.add(row, Map.of(WORST_WAIT, watch.end()));
        notes.add(row, Map.of(Meter.THROUGHPUT, rate));
      }
      target.settle();
    };
  }

  private static void read(ByteBuf out, int client, int n) {
    Requests.get(out, Operations.HOMES.get(0));
  }
}
