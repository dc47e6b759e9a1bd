package org.securekeeper.bench;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Target.Entrance;

/** What tenants cost while they do nothing: memory, threads, and time at a replica's start. */
record ManyTenants(Run run) {
  static final int COUNT = 256;
  static final int BUSY = 16;
  static final String IDLE = "An idle tenant";
  static final String BYTES = "bytes";
  static final String THREADS = "threads";
  static final String PLAIN = "not verified";
  static final String VERIFIED = "verified";
  static final String START = "Start-up of a shared replica";
  static final String SECONDS = "seconds";
  static final String SERVED = "until 16 clients have sessions";

  /** Each needs a witness's process for a moment, so there are fewer. */
  private static final int VERIFIED_COUNT = 32;

  private interface Admission {
    void admit(int number) throws IOException, GeneralSecurityException, InterruptedException;
  }

  /** Admits the others beside the first. The busy ones come last, and are not counted as idle. */
  void fill(Target target) throws IOException, GeneralSecurityException, InterruptedException {
    run.progress("admitting %d tenants".formatted(COUNT));
    Tenancy tenancy = new Tenancy(target);
    weigh(target, PLAIN, COUNT - BUSY, number -> visit(target, tenancy.admit("idle-" + number)));
    List<Entrance> first = List.copyOf(target.busy);
    target.busy.clear();
    for (int number = 1; number < BUSY; number++) {
      target.busy.add(tenancy.admit("busy-" + number));
    }
    new Operations(run).prepare(target);
    target.busy.addAll(0, first);
  }

  void weighVerified(Target target)
      throws IOException, GeneralSecurityException, InterruptedException {
    run.progress("admitting %d verified tenants".formatted(VERIFIED_COUNT));
    weigh(
        target,
        VERIFIED,
        VERIFIED_COUNT,
        number -> {
          try (Witnesses witnesses = new Witnesses(target.lab().folder, 1, Lab.DIST)) {
            Lab lab = target.lab().verifiedBy(witnesses);
            witnesses.start(new Profile(null, target.variant));
            visit(target, new Tenancy(target).admit("verified-" + number, lab));
          }
        });
  }

  /** So that each has had its enclaves, its threads and a node. */
  private void visit(Target target, Entrance tenant) {
    try (Generator.Clients one = run.generator().connect(target, tenant, 1)) {
      one.prepare(
          client -> 1, (out, client, n) -> Requests.create(out, Run.ROOT, Operations.SIZE, false));
    }
  }

  /** The first eighth pays for what all share, such as loaded classes and threads in pools. */
  private void weigh(Target target, String row, int count, Admission admission)
      throws IOException, GeneralSecurityException, InterruptedException {
    int first = count / 8;
    long bytes = 0;
    int threads = 0;
    for (int number = 0; number < count; number++) {
      if (number == first) {
        bytes = restingBytes(target);
        threads = target.threads();
      }
      admission.admit(number);
    }
    double added = count - first;
    run.results()
        .add(IDLE, row, target.variant, Map.of(BYTES, (restingBytes(target) - bytes) / added));
    run.results()
        .add(IDLE, row, target.variant, Map.of(THREADS, (target.threads() - threads) / added));
  }

  private static long restingBytes(Target target) throws IOException, InterruptedException {
    TimeUnit.SECONDS.sleep(Tenancy.IDLE_SECONDS + 3);
    return target.liveHeap() + target.nativeMemory();
  }

  void restart(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    run.ofLongRounds().interleave(START, targets, 0, List.of(this::restart));
  }

  private void restart(Target target, Run.Notes notes) throws IOException, InterruptedException {
    target.stopAll();
    long start = System.nanoTime();
    target.restartAll();
    target.awaitServing(run.generator());
    for (int attempt = 0; !servesAll(target); attempt++) {
      if (attempt == 1000) {
        throw new IOException(target.variant.label + ": not all are served");
      }
      TimeUnit.MILLISECONDS.sleep(50);
    }
    notes.add(SERVED, Map.of(SECONDS, (System.nanoTime() - start) / 1e9));
    target.settle();
  }

  private boolean servesAll(Target target) {
    try (Generator.Clients clients = run.generator().connectWhoeverCan(target, BUSY)) {
      return clients.refused == 0;
    }
  }
}
