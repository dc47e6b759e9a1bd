package org.securekeeper.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.asOwner;
import static org.securekeeper.promises.Subject.assertReads;
import static org.securekeeper.promises.Subject.copy;
import static org.securekeeper.promises.Subject.getsASession;
import static org.securekeeper.promises.Subject.write;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;

/** A copy of the owner's folder that has missed a revocation, as a restored backup has. */
class OutdatedFolderTest {
  @TempDir Path folder;

  @Regression("[try 3 of the copy]")
  void itIsRefusedForGoodAndCatchesUpWithoutLosingAKeyOrARevocation() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      Credentials mallory = ours.addClient("mallory");
      Path old = copy(ours.owner(), folder.resolve("old"));
      ours.asOwner("client", "revoke", "mallory").ok();
      ours.asOwner("provision").ok();
      write(ours.credentials(), ours, "/later");

      for (int attempt = 1; attempt <= 3; attempt++) {
        assertThat(asOwner(old, "provision").code()).as("try %d of the copy", attempt).isOne();
      }
      assertThat(asOwner(old, "provision", "--watch").failed()).contains("is behind", "catch-up");
      assertThat(asOwner(old, "client", "list").ok())
          .contains("warning: this owner's folder is behind");
      assertThat(asOwner(old, "client", "add", "new", "--out", folder.resolve("new")).failed())
          .contains("is behind");
      assertThat(getsASession(mallory, ours)).isFalse();

      ours.stop(); // the replica forgets everything, and the copy does not
      Files.delete(ours.host(1).resolve("keys/keys.sealed"));
      Files.delete(ours.host(1).resolve("keys/owner.deposit"));
      assertThat(ours.launchWaitsForKeys(1, BUILD)).isTrue();
      assertThat(asOwner(old, "rotate").failed()).contains("is behind");

      assertThat(asOwner(old, "catch-up").ok())
          .contains("revoked: mallory\n", "newest key: 3, was 1");
      asOwner(old, "provision").ok();
      ours.awaitServing(1);
      assertReads(ours.credentials(), ours, "/later");
      assertThat(getsASession(mallory, ours)).isFalse();
      assertThat(ours.asOwner("provision").failed()).contains("is behind");
    }
  }

  @Regression("damaged data: /later")
  void withNoReplicaLeftItLearnsItsKeysFromABackup() throws Exception {
    Path old = folder.resolve("old");
    Path data;
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      copy(ours.owner(), old);
      ours.asOwner("rotate").ok();
      write(ours.credentials(), ours, "/later");
      data = ours.host(1).resolve("data");
    }
    assertThat(asOwner(old, "verify", "--from", data).failed()).contains("is behind", "key 2");
    assertThat(asOwner(old, "repair", "--from", data, "--to", folder.resolve("lossy")).failed())
        .contains("is behind");
    assertThat(asOwner(old, "catch-up", "--from", data).failed())
        .contains("Caught up", "does not tell of revocations", "did not answer");
    assertThat(asOwner(old, "verify", "--from", data).ok()).contains(": 0 damaged");
  }
}
