package org.securekeeper.bench;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.securekeeper.bench.Generator.Clients;

/** Twenty minutes of clients that come, work and go, with the server's memory noted each minute. */
record Soak(Run run) {
  static final List<String> METRICS = List.of("live heap, KB", "native memory, KB");

  /** From the second quarter to the last. In the first, sessions and caches are still filling. */
  static final double GROWTH_MAX = 1.1;

  private static final String SECTION = "Soak";
  private static final int STEPS = 20;
  private static final int WAVES_A_STEP = 30;

  /** More than the pool keeps spare, so that each wave makes enclaves and destroys them. */
  private static final int CLIENTS = 50;

  private static final int REQUESTS = 100;
  private static final long WAVE_MILLIS = 2000;

  void measure(Target target) throws IOException, InterruptedException {
    for (int step = 1; step <= STEPS; step++) {
      for (int wave = 0; wave < WAVES_A_STEP; wave++) {
        long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WAVE_MILLIS);
        Clients clients = run.generator().connect(target, CLIENTS, 20);
        clients.times(client -> REQUESTS, 10, Soak::request);
        clients.scatter();
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
      }
      target.purge();
      run.results()
          .add(
              SECTION,
              "quarter " + ((step - 1) * 4 / STEPS + 1),
              target.variant,
              Map.of(
                  METRICS.get(0),
                  target.liveHeap() / 1e3,
                  METRICS.get(1),
                  target.nativeMemory() / 1e3));
      int sessions = step * WAVES_A_STEP * CLIENTS;
      run.progress(
          "%s: %,d sessions, %,d requests".formatted(SECTION, sessions, sessions * REQUESTS));
    }
  }

  private static void request(ByteBuf out, int client, int n) {
    String home = Operations.HOMES.get(client);
    switch (n % 5) {
      case 0 -> Requests.create(out, home + "/soak-" + n, 100 * n, false);
      case 1 -> Requests.list(out, home);
      case 2 -> Requests.set(out, home, 40 * n);
      case 3 -> Requests.get(out, home);
      default -> Requests.delete(out, home + "/soak-" + (n - 4));
    }
  }

  /** NaN if there was no soak. */
  static double growth(Results results, String metric) {
    return results.median(SECTION, metric, "quarter 4", Variant.SECUREKEEPER)
        / results.median(SECTION, metric, "quarter 2", Variant.SECUREKEEPER);
  }

  static boolean hasGrown(Results results) {
    return METRICS.stream().anyMatch(metric -> growth(results, metric) > GROWTH_MAX);
  }
}
