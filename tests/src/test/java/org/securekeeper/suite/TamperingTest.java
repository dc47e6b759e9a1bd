package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.HostEditor.edit;
import static org.securekeeper.kit.HostEditor.storedChildren;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;

/** A host edits the data folder, with stock ZooKeeper as its editor. */
class TamperingTest {
  @TempDir Path folder;

  @Test
  void everyEditIsAnErrorButAnOlderValueIsNot() throws Exception {
    try (Ensemble ours = new Ensemble(folder.resolve("ours"), 1, Options.of())) {
      List<String> paths =
          List.of(
              "/flipped", "/blanked", "/swapped", "/adoptive", "/invents", "/parent", "/future");
      try (ZooKeeper zk = ours.connect()) {
        for (String path : paths) {
          zk.create(path, new byte[paths.indexOf(path)], OPEN_ACL_UNSAFE, PERSISTENT);
        }
        zk.create("/parent/child", new byte[0], OPEN_ACL_UNSAFE, PERSISTENT);
      }
      Map<Integer, String> stored = new TreeMap<>();
      byte[] older =
          edit(
              ours,
              editor -> {
                stored.putAll(storedChildren(editor, ""));
                byte[] flipped = editor.getData(stored.get(0), false, null);
                flipped[40] ^= 1;
                editor.setData(stored.get(0), flipped, -1);
                editor.setData(stored.get(1), null, -1);
                editor.setData(stored.get(2), editor.getData(stored.get(3), false, null), -1);
                String child = editor.getChildren(stored.get(5), false).get(0);
                editor.create(stored.get(3) + "/" + child, null, OPEN_ACL_UNSAFE, PERSISTENT);
                editor.create(stored.get(4) + "/invented", null, OPEN_ACL_UNSAFE, PERSISTENT);
                byte[] future = editor.getData(stored.get(6), false, null);
                future[7] = 9;
                editor.setData(stored.get(6), future, -1);
                return editor.getData(stored.get(5), false, null);
              });

      assertThat(ours.asOwner("verify", "--from", ours.host(1).resolve("data")).failed())
          .contains(
              "damaged data: /flipped\n",
              "damaged data: /blanked\n",
              "damaged data: /swapped\n",
              "damaged data: /future\n")
          .contains("damaged name: /adoptive/", "damaged name: /invents/invented\n", ": 6 damaged");
      try (ZooKeeper zk = ours.connect()) {
        for (String path : paths.subList(0, 3)) {
          assertThatThrownBy(() -> zk.getData(path, false, null))
              .isInstanceOf(KeeperException.DataInconsistencyException.class);
        }
        for (String path : paths.subList(3, 5)) {
          assertThatThrownBy(() -> zk.getChildren(path, false))
              .isInstanceOf(KeeperException.DataInconsistencyException.class);
        }
        assertThat(ours.metric(1, "securekeeper_integrity_failures")).isEqualTo(5);
        assertThat(ours.log(1)).contains("failed its check");
        zk.setData("/parent", "newer".getBytes(UTF_8), -1);
        assertThatThrownBy(() -> zk.getData("/future", false, null))
            .isInstanceOf(KeeperException.ConnectionLossException.class);
        ours.awaitLog(1, "a key that this replica has not been given");
      }

      // The limit that the threat model states: nothing proves that a value is the latest.
      edit(ours, editor -> editor.setData(stored.get(5), older, -1));
      try (ZooKeeper zk = ours.connect()) {
        assertThat(zk.getData("/parent", false, null)).isEqualTo(new byte[5]);
      }
    }
  }
}
