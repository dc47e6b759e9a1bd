package org.securekeeper.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.getsASession;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.StandIns;

/** The owner's machine dates every server certificate. */
class WrongClockTest {
  private static Build ahead(Duration shift) {
    return BUILD.with(StandIns.clockAhead(shift));
  }

  @Regression("[2 hours fast]")
  void aClockThatDisagreesWithTheReplicasInstallsNothingUnlessTheOwnerInsists(@TempDir Path folder)
      throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      Build fast = ahead(Duration.ofHours(2));
      Product.Result refused = ours.asOwner(fast, "provision");
      assertThat(refused.code()).as("2 hours fast").isOne();
      assertThat(refused.output()).contains("2 hours ahead of the replica's", "--ignore-clock");
      assertThat(ours.asOwner(ahead(Duration.ofDays(-100)), "rotate").failed())
          .contains("100 days behind");
      assertThat(ours.metric(1, "securekeeper_bundle_serial")).isOne();

      ours.asOwner(ahead(Duration.ofMinutes(10)), "provision").ok();
      assertThat(getsASession(ours.credentials(), ours)).isTrue();
      ours.asOwner(fast, "provision", "--ignore-clock").ok();
      assertThat(getsASession(ours.credentials(), ours)).isFalse();
      ours.asOwner("provision").ok();
      assertThat(getsASession(ours.credentials(), ours)).isTrue();
    }
  }
}
