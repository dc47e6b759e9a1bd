package org.securekeeper.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostScan;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;

/** The same random requests to stock ZooKeeper and to SecureKeeper. SEED=n runs other ones. */
class DifferentialTest {
  static final long SEED = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
  private static final int EPISODES = 250;
  static final int STEPS = 400;
  private static final Pattern ERROR =
      Pattern.compile("(?s).*\\] \\[ReplyHeader\\[-?\\d+, -?\\d+, (-?\\d+)\\]");
  static final Options OPTIONS =
      Options.of("extendedTypesEnabled=true", "enforceQuota=true", "snapCount=20000")
          .flags("-Dznode.container.checkIntervalMs=86400000");

  @TempDir Path folder;
  private Ensemble ensemble;
  private Player ours;
  private Player theirs;
  private int starts;

  int episodes() {
    return EPISODES;
  }

  boolean isVerified() {
    return false;
  }

  /** Null for none. */
  String policy() {
    return null;
  }

  /** Any policy denies an invalid path, where stock gives another error. */
  private List<Step> steps(long seed) {
    List<Step> steps = new Generator(seed).steps(STEPS);
    return policy() == null ? steps : steps.stream().filter(Step::hasValidPaths).toList();
  }

  @Test
  @Timeout(1200)
  void everyReplyAndEventIsStocksAndNoSecretReachesTheJvm() throws Exception {
    Set<Integer> succeeded = new TreeSet<>();
    Set<Integer> errors = new TreeSet<>();
    int events = 0;
    start();
    try {
      for (long seed = SEED * episodes(); seed < (SEED + 1) * episodes(); seed++) {
        List<Step> steps = steps(seed);
        Comparison result = compare(steps);
        if (result.differs()) {
          fail(
              "SEED=%d, episode %d:%n%s%nShrunk:%n%s", SEED, seed, result.report(), shrunk(result));
        }
        for (int i = 0; i < steps.size(); i++) {
          var error = ERROR.matcher(result.theirs().get(i));
          int code = error.lookingAt() ? Integer.parseInt(error.group(1)) : 1;
          (code == 0 ? succeeded : errors).add(code == 0 ? steps.get(i).opcode() : code);
          events += result.theirs().get(i).split("WatcherEvent").length - 1;
        }
      }
      System.out.printf(
          "%d operations and %d events compared; errors %s%n", episodes() * STEPS, events, errors);
      assertThat(succeeded)
          .contains(
              -11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 14, 15, 17, 18, 19, 21, 22, 100, 101, 102,
              103, 104, 105, 106, 107);
      assertThat(errors)
          .contains(-5, -6, -8, -101, -102, -103, -108, -110, -111, -114, -115, -121, -123);
      if (episodes() >= EPISODES) {
        assertThat(errors).as("an exceeded quota, which is rare").contains(-125);
      }
      assertThat(events).isGreaterThan(1000);
      ensemble.assertNoAlarm();
      assertNoSecretReachedTheJvm();
    } finally {
      stop();
    }
  }

  /** The log has a hex dump of every byte that ZooKeeper received, as the clear "anyone" shows. */
  private void assertNoSecretReachedTheJvm() throws Exception {
    Stream<String> hashes =
        Generator.PASSWORDS.stream().map(password -> Generator.digest(password).split(":")[1]);
    String[] secrets =
        Stream.concat(Stream.of(Generator.CANARY, "anyone"), hashes).toArray(String[]::new);
    assertThat(HostScan.find(ensemble, secrets))
        .contains("anyone in received.log", "anyone in heap.hprof")
        .allMatch(find -> find.startsWith("anyone in "));
  }

  private void start() throws Exception {
    Path home = folder.resolve("start-" + ++starts);
    String superDigest = Generator.digest(Generator.SUPER);
    Path owner = home.resolve("ours/owner");
    List<Object> init =
        new ArrayList<>(
            List.of("init", "--owner", owner, "--no-passphrase", "--insecure-platform"));
    init.addAll(isVerified() ? List.of("--witness", "127.0.0.1:" + Ports.block()) : List.of());
    Product.securekeeper(init.toArray()).ok();
    Product.securekeeper("settings", "--owner", owner, "superDigest", superDigest).ok();
    if (policy() != null) {
      Product.securekeeper(
              "policy",
              "set",
              Files.writeString(home.resolve("policy"), policy()),
              "--owner",
              owner)
          .ok();
    }
    Path logging = Path.of(getClass().getResource("/received.xml").toURI());
    ensemble =
        new Ensemble(
            home.resolve("ours"),
            1,
            OPTIONS.flags(OPTIONS.flags().get(0), "-Dlogback.configurationFile=" + logging));
    ours = new Player(ensemble, isVerified(), new Zxids(policy() == null));
    theirs = new Player(stock(home.resolve("stock")), false, new Zxids(policy() == null));
  }

  static Stock stock(Path folder) throws Exception {
    return new Stock(
        Files.createDirectories(folder),
        OPTIONS.flags(
            OPTIONS.flags().get(0),
            "-Dzookeeper.ssl.sslProvider=OPENSSL", // the JDK's handshakes are much slower
            "-Dzookeeper.DigestAuthenticationProvider.superDigest="
                + Generator.digest(Generator.SUPER)));
  }

  private void stop() throws Exception {
    ours.close();
    theirs.close();
  }

  record Comparison(List<Step> steps, List<String> ours, List<String> theirs) {
    boolean differs() {
      return !ours.equals(theirs);
    }

    int first() {
      return IntStream.range(0, ours.size())
          .filter(i -> !ours.get(i).equals(theirs.get(i)))
          .findFirst()
          .orElseThrow();
    }

    String report() {
      return "step %d, %s%n  stock: %s%n  ours:  %s"
          .formatted(
              first(),
              first() < steps.size() ? steps.get(first()) : "closing",
              theirs.get(first()),
              ours.get(first()));
    }
  }

  private Comparison compare(List<Step> steps) throws Exception {
    FutureTask<List<String>> stock = new FutureTask<>(() -> theirs.play(steps));
    CompletableFuture.runAsync(stock);
    return new Comparison(steps, ours.play(steps), stock.get());
  }

  private String shrunk(Comparison failure) {
    List<Step> steps =
        failure.steps().subList(0, Math.min(failure.first() + 1, failure.steps().size()));
    return shrink(steps, this::differsFromEqualStates).stream()
        .map(Step::toString)
        .collect(Collectors.joining("\n"));
  }

  /**
   * A difference can leave the servers with other zxids or root versions, and then they start anew.
   */
  private boolean differsFromEqualStates(List<Step> steps) {
    try {
      byte[] root = {0, 0, 0, 1, '/', 0};
      if (compare(List.of(new Step(0, 3, List.of("/"), root, ""))).differs()) {
        stop();
        start();
      }
      return compare(steps).differs();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  /** Drops ever smaller runs of steps for as long as the rest still fails. */
  static <T> List<T> shrink(List<T> steps, Predicate<List<T>> fails) {
    for (int run = Integer.highestOneBit(steps.size()); run >= 1; run /= 2) {
      for (int start = 0; start < steps.size(); ) {
        List<T> without = new ArrayList<>(steps);
        without.subList(start, Math.min(start + run, steps.size())).clear();
        if (fails.test(without)) {
          steps = without;
        } else {
          start += run;
        }
      }
    }
    return steps;
  }

  @Test
  void shrinkingKeepsOnlyTheStepsThatMatter() {
    List<Integer> steps = IntStream.range(0, 400).boxed().toList();
    assertThat(shrink(steps, rest -> rest.containsAll(List.of(7, 200, 399))))
        .containsExactly(7, 200, 399);
  }
}
