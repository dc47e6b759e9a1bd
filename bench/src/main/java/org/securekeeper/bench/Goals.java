package org.securekeeper.bench;

import static org.securekeeper.bench.Meter.THROUGHPUT;
import static org.securekeeper.bench.Variant.SECUREKEEPER;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Holds SecureKeeper's figures against its targets. A ratio is to the better stock TLS server. */
final class Goals {
  private static final String CELLS = Cells.section(1);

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
    String get = "GET" + Cells.PIPELINED;
    atLeast("Geometric mean of the twelve cells", 1.25, Ratio.meanOf(cells(CELLS, SECUREKEEPER)));
    atLeast("The same, three replicas", 1.30, Ratio.meanOf(cells(Cells.section(3), SECUREKEEPER)));
    cells(CELLS, SECUREKEEPER).stream()
        .min(Comparator.comparing(Ratio::value))
        .ifPresent(worst -> atLeast("Worst cell", 0.90, worst));
    atLeast("Pipelined GET", 2.5, ratio(CELLS, THROUGHPUT, get, SECUREKEEPER));
    atLeast(
        "Pipelined GET, against plaintext",
        1,
        Ratio.of(
            results.rounds(new Results.Key(CELLS, THROUGHPUT, get, SECUREKEEPER)),
            results.rounds(new Results.Key(CELLS, THROUGHPUT, get, Variant.PLAIN))));
    atLeast(
        "Geometric mean with 4 µs crossings", 1.05, Ratio.meanOf(cells(CELLS, Variant.DELAYED)));
    atLeast("YCSB A, three replicas", 1.0, ratio(Ycsb.SECTION, THROUGHPUT, "A", SECUREKEEPER));
    atLeast("YCSB B, three replicas", 1.1, ratio(Ycsb.SECTION, THROUGHPUT, "B", SECUREKEEPER));
    atMost(
        "p99 latency at half of stock's peak load",
        1.15,
        results.median(Operations.LATENCY, Meter.P99, Operations.HALF_LOAD, SECUREKEEPER)
            / results.bestTls(Operations.LATENCY, Meter.P99, Operations.HALF_LOAD, false));
    atLeast(
        "2,000 clients connecting at once",
        1,
        ratio(Storms.STORM, Storms.SESSIONS, Storms.CONNECT, SECUREKEEPER));
    atMost("Most of them refused", 0, results.highest(Storms.REFUSED, SECUREKEEPER));
    atMost(
        "A reader's worst wait in any storm or herd, ms",
        200,
        results.highest(Storms.WORST_WAIT, SECUREKEEPER));
    listing("CPU a child, in the same listing of ", Scale.CHILDREN);
    listing("CPU a child, in a changed listing of ", Scale.CHANGED);
    atMost(
        "KB an idle connection, after 2,000 revocations and with 10,000 rules",
        300,
        results.median(Scale.MEMORY, Scale.BYTES, Scale.GROWN, SECUREKEEPER) / 1000);
    atMost(
        "KB an idle connection, own enclave",
        600,
        results.median(Scale.MEMORY, Scale.BYTES, Scale.CONNECTION, SECUREKEEPER) / 1000);
    atMost(
        "KB an idle connection, shared enclave",
        100,
        results.median(Scale.MEMORY, Scale.BYTES, Scale.CONNECTION, Variant.SHARED) / 1000);
    growth("Growth of CPU an operation with 10 times the nodes", Scale.NODES, Meter.CPU);
    growth("Growth of CPU a child with 10 times the children", Scale.CHANGED, Scale.CHILD_CPU);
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

  private Ratio ratio(String section, String metric, String row, Variant variant) {
    return results.ratio(new Results.Key(section, metric, row, variant), metric);
  }

  private List<Ratio> cells(String section, Variant variant) {
    return results.rows(section).stream()
        .map(row -> ratio(section, THROUGHPUT, row, variant))
        .toList();
  }

  private void listing(String name, String section) {
    for (String row : results.rows(section).stream().skip(1).toList()) {
      Ratio cpu = ratio(section, Scale.CHILD_CPU, row, SECUREKEEPER);
      add(name + row, "≤ 2.00", cpu.toString(), cpu.value() <= 2);
    }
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

  private void atLeast(String name, double wanted, Ratio measured) {
    add(name, "≥ " + number(wanted), measured.toString(), measured.value() >= wanted);
  }

  private void atLeast(String name, double wanted, double measured) {
    add(name, "≥ " + number(wanted), number(measured), measured >= wanted);
  }

  private void atMost(String name, double wanted, double measured) {
    add(name, "≤ " + number(wanted), number(measured), measured <= wanted);
  }

  private static String number(double value) {
    String format = value >= 20 || value == 0 ? "%.0f" : "%.2f";
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
  }

  /** What was not measured gets no row. */
  private void add(String name, String wanted, String measured, boolean met) {
    if (!measured.isEmpty()) {
      table.append(
          "| %s | %s | %s | %s |\n".formatted(name, wanted, measured, met ? "met" : "**missed**"));
    }
  }
}
