package org.securekeeper.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Times one measurement, from when it is made. */
final class Meter {
  static final String THROUGHPUT = "ops/s";
  static final String P99 = "p99 µs";
  static final String CPU = "server CPU µs/op";

  private final Target target;
  private final long cpu;
  private final long start;

  Meter(Target target) {
    this.target = target;
    this.cpu = target.cpu().toNanos();
    this.start = System.nanoTime();
  }

  /** {@code latencies} has the nanoseconds of each operation. Returns once the servers are idle. */
  Map<String, Double> figures(Histogram latencies) throws InterruptedException {
    double operations = (double) latencies.getTotalCount();
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put(THROUGHPUT, operations * 1e9 / (System.nanoTime() - start));
    figures.put("p50 µs", latencies.getValueAtPercentile(50) / 1e3);
    figures.put(P99, latencies.getValueAtPercentile(99) / 1e3);
    if (cpu > 0) {
      figures.put(CPU, (target.cpu().toNanos() - cpu) / 1e3 / operations);
    }
    target.settle();
    return figures;
  }
}
