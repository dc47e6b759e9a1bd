package org.securekeeper.upgrade;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Members;
import org.securekeeper.kit.Options;

/** A release's folder can be shared as it is, and its replicas are served from the shared one. */
@ForEachRelease
class SharingCheck {
  @Parameter Release release;

  @Test
  void theMembersTakeOverAllThatTheOwnerHad(@TempDir Path folder) throws Exception {
    try (Ensemble old = new Ensemble(folder, 1, Options.of(), release.build());
        ZooKeeper zk = old.connect()) {
      zk.create("/kept", new byte[] {7}, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      old.addClient("mallory");
      old.asOwner("client", "revoke", "mallory").ok();
      old.asOwner("settings", "superDigest", "root:" + "h".repeat(27) + "=").ok();
      old.putInForce("/** all: anyone\n");
      List<String> before = decisionsOf(old);

      Members members = Members.create(folder, old.owner());
      members.found("share");
      assertThat(decisionsOf(old)).containsExactlyInAnyOrderElementsOf(before);
      assertThat(old.asOwner("provision").failed()).contains("needs a newer release");
      assertThat(members.both("rotate")).contains("writing with key 4");
      assertThat(zk.getData("/kept", false, null)).containsExactly(7);
      assertThat(members.both("rehearse", "--from", old.host(1).resolve("data")))
          .contains("can be recovered");
    }
  }

  private static List<String> decisionsOf(Ensemble ensemble) throws Exception {
    List<String> lines = new ArrayList<>();
    for (String command :
        List.of("client list", "trust list", "policy show", "settings", "client-ca list")) {
      lines.addAll(
          ensemble.asOwner(Build.TODAY, (Object[]) command.split(" ")).ok().lines().toList());
    }
    return lines;
  }
}
