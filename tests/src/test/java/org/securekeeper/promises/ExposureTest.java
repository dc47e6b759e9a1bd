package org.securekeeper.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.assertReads;
import static org.securekeeper.promises.Subject.copy;
import static org.securekeeper.promises.Subject.getsASession;
import static org.securekeeper.promises.Subject.write;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Product;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;

/** A host can go back to a bundle from before a revocation. The owner is told for how long. */
class ExposureTest {
  @TempDir Path folder;

  @Regression("[the end of the exposure]")
  void revokeAndRekeyNameTheDayUntilWhichARevokedClientCanReadLaterWrites() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      Credentials mallory = ours.addClient("mallory");
      write(mallory, ours, "/earlier");
      Instant oldCertificate = expiryOf(ours);
      Path kept = copy(ours.host(1).resolve("keys"), folder.resolve("kept"));
      ours.asOwner("settings", "certificateDays", 2).ok();
      assertThat(untilIn(ours.asOwner("client", "revoke", "mallory").ok()))
          .isEqualTo(oldCertificate);
      ours.asOwner("provision").ok();
      assertThat(getsASession(mallory, ours)).isFalse();

      ours.stop();
      Object[] rekey = {
        "rekey", "--from", ours.host(1).resolve("data"), "--to", folder.resolve("new")
      };
      assertThat(untilIn(ours.asOwner(rekey).ok())).isEqualTo(oldCertificate);

      // The limit itself: the host ignores the rekey, and starts from its old sealed file.
      copy(kept, ours.host(1).resolve("keys"));
      ours.restart();
      write(ours.credentials(), ours, "/later");
      assertReads(mallory, ours, "/later");
    }
  }

  @Regression("[under --watch]")
  void aNewDeploymentGetsShortCertificatesWhereWatchRuns() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      Path log = folder.resolve("watch.log");
      Process watch =
          Product.start(BUILD.command("provision", "--watch", "--owner", ours.owner()), log);
      try {
        await().until(() -> Product.read(log).contains("is in force"));
      } finally {
        Product.stop(watch.toHandle());
      }
      assertThat(expiryOf(ours))
          .as("under --watch")
          .isBefore(Instant.now().plus(Duration.ofDays(7)));
      assertThat(Product.read(log)).contains("Set certificateDays=7");
      assertThat(ours.metric(1, "securekeeper_certificate_lifetime_seconds")).isEqualTo(7 * 86400);
    }
  }

  private static Instant expiryOf(Ensemble ours) throws IOException {
    return Instant.parse(ReplicaStatus.ask(Address.parse(ours.address(1))).certificateExpiry());
  }

  private static Instant untilIn(String output) {
    Matcher until = Pattern.compile("written later, until (\\S+Z)").matcher(output);
    assertThat(until.find()).as("the end of the exposure").isTrue();
    return Instant.parse(until.group(1));
  }
}
