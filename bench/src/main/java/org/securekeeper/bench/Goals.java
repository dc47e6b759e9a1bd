package org.securekeeper.bench;

import static org.securekeeper.bench.Meter.THROUGHPUT;
import static org.securekeeper.bench.Variant.SECUREKEEPER;
import static org.securekeeper.bench.Variant.VERIFIED;
import static org.securekeeper.bench.Variant.VERIFIED_DISK;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Holds SecureKeeper's figures against its targets. A ratio is to the better of its rivals. */
final class Goals {
  private static final String CELLS = Cells.section(1);

  /** Our own trusted lines at commit f4fa658. */
  private static final int LINES_BEFORE_TENANTS = 6041;

  private final Results results;
  private final StringBuilder rows = new StringBuilder();

  private Goals(Results results) {
    this.results = results;
  }

  static String tables(Results results) {
    return new Goals(results).againstStock()
        + new Goals(results).ofVerified()
        + new Goals(results).ofArchive()
        + new Goals(results).ofTenants()
        + new Goals(results).ofKeyService();
  }

  private String table(String title) {
    return rows.isEmpty()
        ? ""
        : "\n| %s | Wanted | Measured | |\n| --- | --- | --- | --- |\n%s".formatted(title, rows);
  }

  private String ofKeyService() {
    atMost(
        "Seconds until a replica has its lost keys again, at worst",
        10,
        results.highest(LostKeys.KEYED, Variant.VERIFIED));
    atMost(
        "Seconds from its launch until it serves, at worst",
        10,
        results.highest(LostKeys.SERVING, Variant.VERIFIED));
    return table("A key service");
  }

  private String againstStock() {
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
    return table("Target");
  }

  private String ofVerified() {
    List<Ratio> cells = cells(Cells.VERIFIED, VERIFIED);
    if (cells.size() == Cells.COUNT) {
      atLeast("Geometric mean of the twelve cells", 0.80, Ratio.meanOf(cells));
    }
    for (String get : List.of("GET", "GET" + Cells.PIPELINED)) {
      atLeast(get, 0.90, ratio(Cells.VERIFIED, THROUGHPUT, get, VERIFIED));
    }
    for (String mix : List.of("A", "B")) {
      atLeast(
          "YCSB " + mix + ", three replicas",
          0.80,
          ratio(Ycsb.VERIFIED, THROUGHPUT, mix, VERIFIED));
    }
    loneWrite("µs added to a lone write, witness on disk", VERIFIED_DISK);
    loneWrite("µs added to a lone write, witness beside the data", VERIFIED);
    atMost("Bytes of index a node", 200, results.highest(LedgerSize.BYTES, VERIFIED));
    atLeast("Nodes that a ledger takes", 5e6, results.highest(LedgerSize.NODES, VERIFIED));
    for (String nodes : results.rows(LargeTree.SNAPSHOT)) {
      double stall = results.highest(LargeTree.STALL, VERIFIED);
      add(
          "Longest wait of a write in a snapshot of " + nodes + ", ms",
          "< 100",
          number(stall),
          stall < 100);
    }
    for (String nodes : results.rows(LargeTree.RESTART)) {
      atMost(
          "Time of a restart with " + nodes,
          2,
          ratio(LargeTree.RESTART, LargeTree.MILLIS, nodes, VERIFIED));
    }
    atMost("Own trusted lines", 5500, results.highest(LedgerSize.LINES, VERIFIED));
    return table("Target of a verified deployment");
  }

  private String ofArchive() {
    List<Ratio> writes = new ArrayList<>();
    for (String row : results.rows(Cells.ARCHIVE)) {
      writes.add(
          Ratio.of(
              rates(Cells.ARCHIVE, row, VERIFIED),
              rates(Cells.ARCHIVE, row, Variant.WITHOUT_ARCHIVE)));
      atLeast(row + ", against no archive", 0.95, writes.get(writes.size() - 1));
    }
    atLeast("Their geometric mean", 0.95, Ratio.meanOf(writes));
    for (String mode : List.of("", Cells.PIPELINED)) {
      List<Double> write = rates(Cells.MARKED, "SET" + mode, VERIFIED);
      atLeast(
          "A logged GET, against a SET" + mode,
          1,
          Ratio.of(rates(Cells.MARKED, "GET" + mode, Variant.MARKED), write));
      String kept = Ratio.of(rates(Cells.MARKED, "SET" + mode, Variant.MARKED), write).toString();
      add("A kept SET, against one that is not" + mode, "", kept, true);
    }
    for (String row : List.of(LargeArchive.MEDIAN, LargeArchive.P99)) {
      for (String metric : List.of(LargeArchive.FETCH, LargeArchive.VERIFY, LargeArchive.FRESH)) {
        double millis = results.median(LargeArchive.SECTION, metric, row, VERIFIED);
        atMost(metric + ", " + row, metric.equals(LargeArchive.FRESH) ? 2000 : 10, millis);
      }
    }
    for (String row : results.rows(LargeArchive.SECTION)) {
      double rate = results.median(LargeArchive.SECTION, LargeArchive.AUDIT, row, VERIFIED);
      atLeast("Entries a second of " + row + ", with " + LargeArchive.HEAP, 100_000, rate);
    }
    return table("Target of the archive");
  }

  private String ofTenants() {
    atLeast(
        "A tenant's throughput, against a single ensemble's",
        0.95,
        Ratio.meanOf(cells(Cells.TENANT, Variant.TENANT)));
    atLeast(
        "The same, both verified",
        0.95,
        Ratio.meanOf(cells(Cells.VERIFIED_TENANT, Variant.VERIFIED_TENANT)));
    atLeast(
        "16 busy tenants of 256, against one",
        0.90,
        Ratio.meanOf(cells(Cells.TENANTS, Variant.TENANTS)));
    for (String row : results.rows(ManyTenants.IDLE)) {
      Variant where = row.equals(ManyTenants.PLAIN) ? Variant.TENANTS : Variant.VERIFIED_TENANT;
      atMost(
          "KB an idle tenant, " + row,
          1000,
          results.median(ManyTenants.IDLE, ManyTenants.BYTES, row, where) / 1000);
      atMost(
          "Threads an idle tenant, " + row,
          0,
          results.median(ManyTenants.IDLE, ManyTenants.THREADS, row, where));
    }
    var start =
        new Results.Key(
            ManyTenants.START, ManyTenants.SECONDS, ManyTenants.SERVED, Variant.TENANTS);
    atMost(
        "Seconds that 256 tenants add to a start",
        5,
        results.medianDifference(start, Variant.TENANT));
    Function<String, List<Double>> p99 =
        row -> results.rounds(new Results.Key(Flood.SECTION, Meter.P99, row, Variant.TENANTS));
    for (String row : results.rows(Flood.SECTION).stream().skip(1).toList()) {
      atMost(
          "A quiet tenant's p99 beside a flood of " + row,
          3,
          Ratio.of(p99.apply(row), p99.apply(Flood.ALONE)));
    }
    atMost(
        "Trusted lines beyond those before tenants",
        200,
        results.highest(LedgerSize.LINES, Variant.TENANT) - LINES_BEFORE_TENANTS);
    return table("Target of a shared ensemble");
  }

  private List<Double> rates(String section, String row, Variant variant) {
    return results.rounds(new Results.Key(section, THROUGHPUT, row, variant));
  }

  private void loneWrite(String name, Variant variant) {
    ToDoubleFunction<String> micros =
        row -> results.median(LoneWrite.SECTION, Meter.P50, row, variant);
    double roundTrip = micros.applyAsDouble(LoneWrite.ROUND_TRIP);
    double sync = micros.applyAsDouble(LoneWrite.SYNC);
    double added =
        results.medianDifference(
            new Results.Key(LoneWrite.SECTION, Meter.P50, LoneWrite.SET, variant), SECUREKEEPER);
    add(
        name,
        "≤ %s (round trip) + %s (sync)".formatted(number(roundTrip), number(sync)),
        number(added),
        added <= roundTrip + sync);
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
      atMost(name + row, 2, ratio(section, Scale.CHILD_CPU, row, SECUREKEEPER));
    }
  }

  private void growth(String name, String section, String metric) {
    List<String> sizes = results.rows(section);
    if (sizes.size() == 2) {
      ToDoubleFunction<Variant> growth =
          v ->
              results.median(section, metric, sizes.get(1), v)
                  / results.median(section, metric, sizes.get(0), v);
      atMost(name, growth.applyAsDouble(Variant.OPENSSL), growth.applyAsDouble(SECUREKEEPER));
    }
  }

  private void atLeast(String name, double wanted, Ratio measured) {
    add(name, "≥ " + number(wanted), measured.toString(), measured.value() >= wanted);
  }

  private void atLeast(String name, double wanted, double measured) {
    add(name, "≥ " + number(wanted), number(measured), measured >= wanted);
  }

  private void atMost(String name, double wanted, Ratio measured) {
    add(name, "≤ " + number(wanted), measured.toString(), measured.value() <= wanted);
  }

  private void atMost(String name, double wanted, double measured) {
    add(name, "≤ " + number(wanted), number(measured), measured <= wanted);
  }

  private static String number(double value) {
    String format = value >= 20 || value == 0 ? "%,.0f" : "%.2f";
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
  }

  /** What was not measured gets no row. */
  private void add(String name, String wanted, String measured, boolean met) {
    if (!measured.isEmpty()) {
      String verdict = wanted.isEmpty() ? "" : met ? "met" : "**missed**";
      rows.append("| %s | %s | %s | %s |\n".formatted(name, wanted, measured, verdict));
    }
  }
}
