package org.securekeeper.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostScan;
import org.securekeeper.kit.Tenant;

/**
 * Two tenants play different episodes at once, each against a stock server of its own. The second
 * is verified. Each plays 20 episodes, unless TENANT_EPISODES gives their number.
 */
class SharedDifferentialTest {
  private static final int EPISODES =
      Integer.parseInt(System.getenv().getOrDefault("TENANT_EPISODES", "20"));
  private static final List<String> NAMES = List.of("red", "blue");

  @TempDir Path folder;

  @Test
  @Timeout(2400)
  void neitherTenantSeesADifferenceButZxids() throws Exception {
    for (String name : NAMES) {
      Tenant.init(folder, name, NAMES.indexOf(name));
      Path owner = folder.resolve("tenants/" + name + "/owner");
      Build.TODAY
          .runBriefly(
              "settings", "--owner", owner, "superDigest", Generator.digest(Generator.SUPER))
          .ok();
    }
    try (Ensemble shared =
        new Ensemble(folder, 1, DifferentialTest.OPTIONS.sharedBy("red", "blue"))) {
      List<FutureTask<Integer>> games = new ArrayList<>();
      for (String name : NAMES) {
        int number = NAMES.indexOf(name);
        Player ours = new Player(new Tenant(shared, name), number == 1, new Zxids(false));
        Player theirs =
            new Player(
                DifferentialTest.stock(folder.resolve("stock-" + name)), false, new Zxids(false));
        games.add(
            new FutureTask<>(
                () -> play(ours, theirs, (2 * DifferentialTest.SEED + number) * EPISODES)));
      }
      games.forEach(game -> new Thread(game).start());
      for (FutureTask<Integer> game : games) {
        assertThat(game.get()).as("events compared").isGreaterThan(10 * EPISODES);
      }
      shared.assertNoAlarm();
      assertThat(
              shared
                  .log(1)
                  .lines()
                  .filter(line -> line.contains("tenant") && line.contains(" ERROR ")))
          .isEmpty();
      assertThat(HostScan.find(shared, Generator.CANARY)).isEmpty();
    }
  }

  /** Returns how many events there were. */
  private static int play(Player ours, Player theirs, long firstSeed) throws Exception {
    int events = 0;
    try (ours;
        theirs) {
      for (long seed = firstSeed; seed < firstSeed + EPISODES; seed++) {
        List<Step> steps = new Generator(seed).steps(DifferentialTest.STEPS);
        var result = new DifferentialTest.Comparison(steps, ours.play(steps), theirs.play(steps));
        assertThat(result.differs()).as(() -> result.report()).isFalse();
        events += String.join("", result.theirs()).split("WatcherEvent").length - 1;
      }
    }
    return events;
  }
}
