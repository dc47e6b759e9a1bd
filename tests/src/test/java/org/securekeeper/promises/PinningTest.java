package org.securekeeper.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.assertReads;
import static org.securekeeper.promises.Subject.write;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A replica with another key folder is, to the owner, another machine at the same address. */
class PinningTest {
  @TempDir Path folder;

  @Regression("[a stranger's machine]")
  void anotherMachineGetsNoKeysUntilTheOwnerReplacesTheReplica() throws Exception {
    assumeFalse(Product.platform().equals("HW"), "a test cannot change its processor");
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      write(ours.credentials(), ours, "/kept");
      Path keys = ours.host(1).resolve("keys");
      ours.stop();
      Files.delete(keys.resolve("keys.sealed"));
      assertThat(ours.launchWaitsForKeys(1, BUILD)).isTrue();
      assertThat(ours.asOwner("provision").ok()).doesNotContain("pinned");

      ours.stop();
      SafeFiles.deleteTree(keys);
      assertThat(ours.launchWaitsForKeys(1, BUILD)).isTrue();
      Product.Result refused = ours.asOwner("provision");
      assertThat(refused.code()).as("a stranger's machine").isOne();
      assertThat(refused.output())
          .contains("another machine", "provision --replace " + ours.address(1));

      Path log = folder.resolve("watch.log");
      Process watch =
          Product.start(
              BUILD.command("provision", "--watch", "--interval", 1, "--owner", ours.owner()), log);
      try {
        await().until(() -> Product.read(log).contains("another machine"));
        assertThat(keys.resolve("keys.sealed")).doesNotExist();
        assertThat(ours.asOwner("provision", "--replace", "127.0.0.1:1").failed())
            .contains("not one of the replicas");
        assertThat(ours.asOwner("provision", "--replace", ours.address(1)).ok())
            .contains("pinned to the machine key:", "A former machine");
        String elsewhere = ours.address(1) + "=key:" + "AB".repeat(32);
        assertThat(ours.asOwner("provision", "--pin", elsewhere).failed()).contains("not key:abab");
        assertThat(ours.asOwner("provision", "--pin", ours.address(1) + "=ab").failed())
            .contains("hex digits");
      } finally {
        Product.stop(watch.toHandle());
      }
      ours.awaitServing(1);
      assertReads(ours.credentials(), ours, "/kept");
    }
  }
}
