package org.securekeeper.bench;

import static org.securekeeper.bench.Meter.THROUGHPUT;
import static org.securekeeper.bench.Variant.SECUREKEEPER;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Holds SecureKeeper's figures against its targets. A ratio is to the better stock TLS server. */
final class Goals {
  private static final String CELLS = Operations.cellsSection(1);

  private final Results results;
  private final StringBuilder table =
      new StringBuilder("| Target | Wanted | Measured | |\n| --- | --- | --- | --- |\n");

  private Goals(Results results) {
    this.results = results;
  }

  static String table(Results results) {
    return new Goals(results).fill();
  }

  private String fill() {
    String get = "GET" + Operations.PIPELINED;
    atLeast("Geometric mean of the twelve cells", 1.10, geometricMean(SECUREKEEPER));
    atLeast("Worst cell", 0.92, cells(SECUREKEEPER).min().orElse(Double.NaN));
    atLeast("Pipelined GET", 1.4, ratio(CELLS, THROUGHPUT, get, SECUREKEEPER));
    atLeast(
        "Pipelined GET, against plaintext",
        1,
        results.median(CELLS, THROUGHPUT, get, SECUREKEEPER)
            / results.median(CELLS, THROUGHPUT, get, Variant.PLAIN));
    atLeast("Geometric mean with 4 µs crossings", 0.95, geometricMean(Variant.DELAYED));
    atLeast("YCSB A, three replicas", 0.97, ratio(Ycsb.SECTION, THROUGHPUT, "A", SECUREKEEPER));
    atLeast("YCSB B, three replicas", 0.97, ratio(Ycsb.SECTION, THROUGHPUT, "B", SECUREKEEPER));
    atMost(
        "p99 latency at half of stock's peak load",
        1.15,
        results.median(Operations.LATENCY, Meter.P99, Operations.HALF_LOAD, SECUREKEEPER)
            / results.bestTls(Operations.LATENCY, Meter.P99, Operations.HALF_LOAD, false));
    atLeast(
        "1,000 clients connecting at once",
        1,
        ratio(Scale.CONNECTING, Scale.HANDSHAKES, "connect", SECUREKEEPER));
    atMost(
        "KB an idle connection, own enclave",
        600,
        results.median(Scale.MEMORY, Scale.BYTES, Scale.CONNECTION, SECUREKEEPER) / 1000);
    atMost(
        "KB an idle connection, shared enclave",
        100,
        results.median(Scale.MEMORY, Scale.BYTES, Scale.CONNECTION, Variant.SHARED) / 1000);
    growth("Growth of CPU an operation with 10 times the nodes", Scale.NODES, Meter.CPU);
    growth("Growth of CPU a child with 10 times the children", Scale.CHILDREN, Scale.CHILD_CPU);
    atLeast(
        "Pipelined GET with 1,000 rules, against none",
        0.97,
        results.median(PolicyCost.SECTION, PolicyCost.RATIO, get, Variant.POLICY) / 100);
    atMost(
        "Seconds without writes in a migration",
        10,
        results.median(Outage.SECTION, Outage.SECONDS, Outage.MIGRATION, SECUREKEEPER));
    for (String metric : Soak.METRICS) {
      atMost("Growth in the soak: " + metric, Soak.GROWTH_MAX, Soak.growth(results, metric));
    }
    return table.toString();
  }

  private double ratio(String section, String metric, String row, Variant variant) {
    return results.median(section, metric, row, variant)
        / results.bestTls(section, metric, row, true);
  }

  private DoubleStream cells(Variant variant) {
    return results.rows(CELLS).stream().mapToDouble(row -> ratio(CELLS, THROUGHPUT, row, variant));
  }

  private double geometricMean(Variant variant) {
    return Math.exp(cells(variant).map(Math::log).average().orElse(Double.NaN));
  }

  private void growth(String name, String section, String metric) {
    List<String> rows = results.rows(section);
    if (rows.size() == 2) {
      ToDoubleFunction<Variant> growth =
          v ->
              results.median(section, metric, rows.get(1), v)
                  / results.median(section, metric, rows.get(0), v);
      atMost(name, growth.applyAsDouble(Variant.OPENSSL), growth.applyAsDouble(SECUREKEEPER));
    }
  }

  private void atLeast(String name, double wanted, double measured) {
    add(name, "≥", wanted, measured, measured >= wanted);
  }

  private void atMost(String name, double wanted, double measured) {
    add(name, "≤", wanted, measured, measured <= wanted);
  }

  private void add(String name, String sign, double wanted, double measured, boolean met) {
    if (!Double.isNaN(measured)) {
      String number = wanted >= 100 ? "%.0f" : "%.2f";
      table.append(
          String.format(
              Locale.ROOT,
              "| %s | %s " + number + " | " + number + " | %s |%n",
              name,
              sign,
              wanted,
              measured,
              met ? "met" : "**missed**"));
    }
  }
}
