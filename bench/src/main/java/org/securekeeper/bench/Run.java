package org.securekeeper.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.KeeperException;

/**
 * What all parts of one run share.
 *
 * @param seconds that one measurement lasts
 */
record Run(
    Generator generator,
    Results results,
    double seconds,
    int rounds,
    int warmUps,
    boolean quick,
    long start) {
  /** The subtree that the benchmark writes to. */
  static final String ROOT = "/securekeeper-bench";

  /** Where a measurement notes its figures. */
  interface Notes {
    void add(String row, Map<String, Double> figures);
  }

  interface Measurement {
    void take(Target target, Notes notes) throws IOException, InterruptedException, KeeperException;
  }

  /** For measurements that take seconds each: a quarter of the rounds. */
  Run ofLongRounds() {
    return new Run(generator, results, seconds, (rounds + 3) / 4, warmUps, quick, start);
  }

  Run withSecondsTimes(int factor) {
    return new Run(generator, results, factor * seconds, rounds, warmUps, quick, start);
  }

  /** Takes each measurement from each target in turn, round after round, in a turning order. */
  void interleave(
      String section, List<Target> targets, int warmUpRounds, List<Measurement> measurements)
      throws IOException, InterruptedException, KeeperException {
    List<Target> order = new ArrayList<>(targets);
    for (int round = -warmUpRounds; round < rounds && !targets.isEmpty(); round++) {
      boolean counts = round >= 0;
      progress(section + (counts ? ": round " + (round + 1) + " of " + rounds : ": warming up"));
      for (Measurement measurement : measurements) {
        for (Target target : order) {
          measurement.take(
              target,
              (row, figures) -> {
                if (counts) {
                  results.add(section, row, target.variant, figures);
                  target.profile.keep(section + ": " + row);
                }
              });
          target.purge();
        }
        Collections.rotate(order, 1);
      }
    }
  }

  void progress(String text) {
    System.err.printf("[%4d s] %s%n", (System.nanoTime() - start) / 1_000_000_000, text);
  }
}
