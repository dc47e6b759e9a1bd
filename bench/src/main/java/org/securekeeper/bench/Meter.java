package org.securekeeper.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Times one measurement, from when it is made. */
final class Meter {
  static final String THROUGHPUT = "ops/s";
  static final String P50 = "p50 µs";
  static final String P99 = "p99 µs";
  static final String CPU = "server CPU µs/op";
  static final String SWITCHES = "server context switches/100 ops";

  private final Target target;
  private final long cpu;
  private final long switches;
  private final long start;

  Meter(Target target) {
    this.target = target;
    this.cpu = target.cpu().toNanos();
    this.switches = target.contextSwitches();
    this.start = System.nanoTime();
  }

  double seconds() {
    return (System.nanoTime() - start) / 1e9;
  }

  /** {@code latencies} has the nanoseconds of each operation. Returns once the servers are idle. */
  Map<String, Double> figures(Histogram latencies) throws InterruptedException {
    long operations = latencies.getTotalCount();
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put(THROUGHPUT, (double) operations / seconds());
    figures.put(P50, latencies.getValueAtPercentile(50) / 1e3);
    figures.put(P99, latencies.getValueAtPercentile(99) / 1e3);
    figures.putAll(costs(operations));
    return figures;
  }

  /** What each operation cost the servers, with the work that they put off, such as a snapshot. */
  Map<String, Double> costs(long operations) throws InterruptedException {
    target.settle();
    target.profile.cover(start, operations);
    Map<String, Double> costs = new LinkedHashMap<>();
    if (cpu > 0) {
      costs.put(CPU, (double) (target.cpu().toNanos() - cpu) / 1e3 / (double) operations);
      costs.put(SWITCHES, 100.0 * Math.max(1, target.contextSwitches() - switches) / operations);
    }
    return costs;
  }
}
