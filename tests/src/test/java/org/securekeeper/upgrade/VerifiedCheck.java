package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Build.TODAY;

import java.nio.file.Path;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Options;

/** A release that cannot verify a history refuses a verified deployment, and today's takes over. */
@ForEachRelease
class VerifiedCheck {
  @Parameter Release release;

  @Test
  void aDeploymentOptsInOnceItsReplicasAreUpgraded(@TempDir Path folder) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of(), release.build())) {
      try (ZooKeeper zk = ours.connect()) {
        zk.create("/old", new byte[7], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      }
      ours.stop();
      Path data = ours.host(1).resolve("data");
      Path next = folder.resolve("next");
      String witness = ours.witnessAddress(1);
      ours.asOwner(
              TODAY, "rekey", "--new-server-ca", "--witness", witness, "--from", data, "--to", next)
          .ok();
      Folders.replace(data, next);
      assertThat(ours.asOwner("provision").failed()).contains("needs a newer release");
      assertThat(ours.launchWaitsForKeys(1, release.build())).isTrue();
      assertThat(ours.asOwner(TODAY, "provision").failed()).contains("needs a newer enclave");

      ours.stop();
      ours.asOwner(TODAY, "trust", "add").ok();
      ours.runDev(TODAY);
      ours.asOwner(TODAY, "client", "add", "new", "--out", folder.resolve("new")).ok();
      try (ZooKeeper zk = new Credentials(folder.resolve("new")).connect(ours.connectString())) {
        assertThat(zk.getData("/old", false, null)).hasSize(7);
      }
      assertThat(ours.asOwner(TODAY, "status").ok()).contains("witness " + witness);
    }
  }
}
