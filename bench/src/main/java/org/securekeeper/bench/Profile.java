package org.securekeeper.bench;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one ensemble's CPU time goes in each measurement. It has perf sample each process for its
 * whole life, since that sees the kernel and the enclaves as well as Java, and then sorts the
 * samples by their time.
 */
final class Profile {
  static final String FILE = "profile.md";

  private static final String RECORD =
      "perf record -qBN -k monotonic -e cpu-clock -c %d -p %d -D -1 --control fd:0,1 -o";
  private static final long PERIOD_NANOS = 1_000_000;
  private static final int ROWS = 20;

  /** Thread, seconds, function and library. */
  private static final Pattern SAMPLE =
      Pattern.compile("\\s*(.*?)\\s+(\\d+\\.\\d+):\\s+\\p{XDigit}+ (.*) \\((?:.*/)?(.*)\\)");

  private record Recording(String role, Process perf, Path data) {}

  /** In {@link System#nanoTime}, which is perf's clock too. */
  private record Window(long start, long end, long operations) {}

  private record Kept(Window window, Tally tally) {}

  private final @Nullable Path out;
  private final Variant variant;
  private final Map<Process, Recording> recordings = new HashMap<>();
  private final Map<String, Tally> tallies = new LinkedHashMap<>();
  private final NavigableMap<Long, Kept> kept = new TreeMap<>();
  private @Nullable Window last;

  /** Without a folder for the results, it does nothing. */
  Profile(@Nullable Path out, Variant variant) {
    this.out = out;
    this.variant = variant;
  }

  /** The JVM starts only once perf is ready, which would otherwise miss threads and libraries. */
  Process start(String role, ProcessBuilder builder) throws IOException {
    if (out == null) {
      return builder.start();
    }
    builder.command().addAll(0, List.of("sh", "-c", "read -r go && exec \"$@\"", "sh"));
    Process jvm = builder.start();
    Path data = out.resolve(jvm.pid() + ".perf");
    String options = RECORD.formatted(PERIOD_NANOS, jvm.pid());
    Process perf =
        Lab.start(
            Stream.concat(Stream.of(options.split(" ")), Stream.of(data.toString())).toList());
    tell(perf, "enable");
    if (perf.inputReader().lines().noneMatch("ack"::equals)) {
      throw new IOException("perf cannot sample here. Try 'perf record -e cpu-clock true'.");
    }
    tell(jvm, "go");
    recordings.put(jvm, new Recording(role, perf, data));
    return jvm;
  }

  private static void tell(Process process, String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
  }

  /** The time since {@code start} was that of a measurement. */
  void cover(long start, long operations) {
    last = new Window(start, System.nanoTime(), operations);
  }

  /** Counts the last measurement under this title, unless it has been counted. */
  void keep(String title) {
    if (last != null) {
      Tally tally = tallies.computeIfAbsent(title, same -> new Tally());
      tally.operations += last.operations;
      kept.put(last.start, new Kept(last, tally));
    }
    last = null;
  }

  /** Call it while the process still runs, since only it can name the code that it has compiled. */
  void leave(Process jvm) throws IOException {
    Recording recording = recordings.remove(jvm);
    if (recording == null) {
      return;
    }
    try {
      recording.perf.toHandle().destroy();
      recording.perf.waitFor();
      if (jvm.isAlive()) {
        Lab.run(List.of(Lab.tool("jcmd"), String.valueOf(jvm.pid()), "Compiler.perfmap"));
      }
      read(recording);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The profile is not complete.");
    } finally {
      Files.deleteIfExists(recording.data);
      Files.deleteIfExists(Path.of("/tmp/perf-" + jvm.pid() + ".map"));
    }
  }

  private void read(Recording recording) throws IOException, InterruptedException {
    Process script =
        Lab.start(
            List.of(
                "perf", "script", "-F", "comm,time,ip,sym,dso", "-i", recording.data.toString()));
    try (BufferedReader lines = script.inputReader()) {
      lines
          .lines()
          .map(SAMPLE::matcher)
          .filter(Matcher::matches)
          .forEach(sample -> count(recording.role, sample));
    }
    if (script.waitFor() != 0) {
      throw new IOException("perf cannot read its samples.");
    }
  }

  private void count(String role, Matcher sample) {
    long time = (long) (Double.parseDouble(sample.group(2)) * 1e9);
    var before = kept.floorEntry(time);
    if (before != null && time <= before.getValue().window.end) {
      String thread = sample.group(1).replaceAll("[\\d\\W]+$", "");
      String library = sample.group(4).replaceAll("perf-\\d+\\.map", "Java");
      String function = sample.group(3).replaceAll("^\\S+ (?:\\w+\\.)*(\\S+\\.\\S+)\\(.*", "$1");
      before.getValue().tally.add(role, thread, library, function);
    }
  }

  /** Adds its tables to {@link #FILE}. Call it once each process has been left. */
  void write() throws IOException {
    if (out != null) {
      for (var titled : tallies.entrySet()) {
        String heading = "## %s (%s)\n".formatted(titled.getKey(), variant.label);
        Files.writeString(out.resolve(FILE), heading + titled.getValue().tables() + "\n", APPEND);
      }
    }
  }

  /** The samples of all the rounds of one measurement. */
  private static final class Tally {
    private final Map<String, Map<String, Integer>> counts = new LinkedHashMap<>();
    private long operations;

    void add(String role, String thread, String library, String function) {
      add("Process", role);
      add("Thread", role + ": " + thread);
      add("Library", role + ": " + library);
      add("Function", "%s: `%s` in %s".formatted(role, function, library));
    }

    private void add(String table, String row) {
      counts.computeIfAbsent(table, same -> new HashMap<>()).merge(row, 1, Integer::sum);
    }

    String tables() {
      StringBuilder text = new StringBuilder();
      counts.forEach(
          (table, rows) -> {
            text.append("\n| %s | CPU µs/op | Samples |\n| --- | ---: | ---: |\n".formatted(table));
            rows.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(ROWS)
                .forEach(row -> text.append(row(row.getKey(), row.getValue())));
          });
      return text.toString();
    }

    private String row(String name, int samples) {
      double micros = samples * (PERIOD_NANOS / 1e3) / (double) operations;
      return String.format(Locale.ROOT, "| %s | %,.2f | %,d |\n", name, micros, samples);
    }
  }
}
