package org.securekeeper.bench;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.util.Map;
import org.apache.zookeeper.KeeperException;
import org.slf4j.LoggerFactory;

/** How long one client cannot write: when stock restarts, and when it is migrated. */
record Outage(Lab lab, Run run) {
  static final String SECTION = "Stopping three replicas at once";
  static final String SECONDS = "s without writes";
  static final String RESTART = "restart";
  static final String MIGRATION = "migration";

  private static final String STEPS = "Steps of the migration";

  /** Each round ends by going back to stock, whose folders the migration has not changed. */
  void measure(Target stock) throws IOException, InterruptedException, KeeperException {
    // The client would log each attempt to reconnect.
    ((Logger) LoggerFactory.getLogger("org.apache.zookeeper")).setLevel(Level.OFF);
    new Scale(run).plant(stock, 0, run.quick() ? 100_000 : 1_000_000);
    for (int round = 1; round <= run.rounds(); round++) {
      run.progress("restart and migration: round " + round + " of " + run.rounds());
      if (round > 1) {
        stock.restartAll();
      }
      stock.awaitServing(run.generator());
      stock.settle();
      try (Successors successors = new Successors(lab, stock);
          Writer writer = new Writer(stock)) {
        writer.settle();
        stock.stopAll();
        stock.restartAll();
        run.results().add(SECTION, RESTART, stock.variant, Map.of(SECONDS, writer.settle()));
        stock.awaitServing(run.generator());
        migrate(stock, successors, writer);
        writer.requireNothingLost();
      }
    }
  }

  private void migrate(Target stock, Successors successors, Writer writer)
      throws IOException, InterruptedException {
    long time = System.nanoTime();
    successors.importBase();
    time = note("beforehand: import the base", time);
    successors.start(lab);
    note("beforehand: copy, load and provision", time);
    writer.settle();

    time = System.nanoTime();
    stock.stopAll();
    time = note("stop ZooKeeper", time);
    int transactions = successors.handOverTail();
    note("make and copy the tail", time);
    run.results().add(SECTION, MIGRATION, Variant.SECUREKEEPER, Map.of(SECONDS, writer.settle()));
    run.results()
        .add(
            "The tail",
            MIGRATION,
            Variant.SECUREKEEPER,
            Map.of("transactions", 1.0 * transactions));
  }

  private long note(String step, long since) {
    long now = System.nanoTime();
    run.results().add(STEPS, step, Variant.SECUREKEEPER, Map.of("s", (now - since) / 1e9));
    return now;
  }
}
