package org.securekeeper.shortpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;

/** The settings that slow the short path down or turn it off. */
class SwitchesTest {
  @TempDir Path folder;

  private static long shortReadsOfBursts(Ensemble ours, int replica) throws Exception {
    Bursts.assertInOrder(ours, replica);
    await().until(() -> ours.metric(replica, "outstanding_requests") == 0);
    return ours.metric(replica, "securekeeper_short_reads");
  }

  @Test
  void clientsThatZooKeeperStopsReadingFromLoseNoRequestAndNoOrder() throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of("globalOutstandingLimit=1"))) {
      assertThat(shortReadsOfBursts(ours, 1)).isPositive();
    }
  }

  @Test
  void aThrottlerWithALimitGetsEveryRequest() throws Exception {
    Options options =
        Options.of()
            .flags(
                "-Dzookeeper.request_throttle_max_requests=1",
                "-Dzookeeper.request_throttle_stall_time=1");
    try (Ensemble ours = new Ensemble(folder, 1, options)) {
      assertThat(shortReadsOfBursts(ours, 1)).isZero();
      assertThat(ours.metric(1, "request_throttle_wait_count")).isPositive();
    }
  }

  @Test
  void withoutTheShortPathEveryRequestTakesStocksWay() throws Exception {
    try (Ensemble ours = new Ensemble(folder, 2, Options.of("securekeeper.shortPath=false"))) {
      assertThat(shortReadsOfBursts(ours, 1)).isZero();
      assertThat(shortReadsOfBursts(ours, 2)).isZero();
    }
  }
}
