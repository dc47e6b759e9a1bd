package org.securekeeper.promises;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.promises.Subject.assertReads;
import static org.securekeeper.promises.Subject.restartOn;
import static org.securekeeper.promises.Subject.write;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostEditor;

/** Damage of each kind, and the way back to a tree that can be listed, deleted and exported. */
class RepairTest {
  private static final List<String> PATHS = List.of("/parent", "/leaf", "/inner", "/guarded");

  @TempDir Path folder;

  @Regression("Unmatched argument")
  void whatIsDamagedIsSetAsideAndAllElseStays() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      try (ZooKeeper zk = ours.connect()) {
        for (String path : PATHS) {
          zk.create(path, new byte[PATHS.indexOf(path)], OPEN_ACL_UNSAFE, PERSISTENT);
        }
      }
      write(ours.credentials(), ours, "/parent/sound");
      write(ours.credentials(), ours, "/inner/sound");
      HostEditor.edit(ours, RepairTest::damage);
      Path data = ours.host(1).resolve("data");
      Path mended = folder.resolve("mended");
      ours.stop();

      String rehearsal = ours.asOwner("repair", "--from", data, "--to", mended, "--dry-run").ok();
      assertThat(mended).doesNotExist();
      assertThat(ours.asOwner("export", "--from", data, "--to", mended).failed())
          .contains("securekeeper repair");
      ours.asOwner("settings", "clearSchemes", "x509").ok();
      assertThat(ours.asOwner("repair", "--from", data, "--to", mended).failed())
          .contains("scheme ip in clear", "clearSchemes");
      ours.asOwner("settings", "clearSchemes", "ip,x509").ok();
      String output = ours.asOwner("repair", "--from", data, "--to", mended).ok();
      assertThat(List.of(rehearsal, output))
          .allSatisfy(
              text ->
                  assertThat(text)
                      .contains(
                          "removed     damaged name: /parent/bad\n",
                          "removed     damaged name: /parent/bad/below\n",
                          "removed     damaged data: /leaf\n",
                          "emptied     damaged data: /inner\n",
                          "emptied     damaged data: /\n",
                          "restricted  damaged ACL: /guarded\n"));
      String setAside = Files.readString(mended.resolve("set-aside.json"));
      assertThat(new ObjectMapper().readTree(setAside).path("nodes")).hasSize(6);
      assertThat(setAside).doesNotContain("parent", "leaf", "inner", "guarded");
      ours.asOwner("export", "--from", mended, "--to", folder.resolve("plain")).ok();

      restartOn(ours, mended);
      assertReads(ours.credentials(), ours, "/inner/sound");
      try (ZooKeeper zk = ours.connect()) {
        assertThat(zk.getChildren("/parent", false)).containsExactly("sound");
        assertThat(zk.getData("/inner", false, null)).isEmpty();
        assertThat(zk.exists("/leaf", false)).isNull();
        assertThatThrownBy(() -> zk.getData("/guarded", false, null))
            .isInstanceOf(KeeperException.NoAuthException.class);
        ZKUtil.deleteRecursive(zk, "/parent");
        assertThat(zk.getChildren("/", false)).containsOnly("zookeeper", "inner", "guarded");
      }
    }
  }

  private static Object damage(ZooKeeper editor) throws Exception {
    Map<Integer, String> stored = HostEditor.storedChildren(editor, "");
    editor.create(stored.get(0) + "/bad", new byte[1], OPEN_ACL_UNSAFE, PERSISTENT);
    editor.create(stored.get(0) + "/bad/below", null, OPEN_ACL_UNSAFE, PERSISTENT);
    damageKeyId(editor, stored.get(1));
    editor.setData(stored.get(2), new byte[60], -1);
    editor.setData("/", new byte[3], -1);
    editor.setACL(
        stored.get(0),
        Collections.singletonList(new ACL(ZooDefs.Perms.ALL, new Id("ip", "127.0.0.1"))),
        -1);
    ACL forged = new ACL(ZooDefs.Perms.ALL, new Id("digest", "not:encrypted"));
    return editor.setACL(stored.get(3), Collections.singletonList(forged), -1);
  }

  private static Object damageKeyId(ZooKeeper editor, String stored) throws Exception {
    byte[] payload = editor.getData(stored, false, null);
    payload[5] ^= 0x10;
    return editor.setData(stored, payload, -1);
  }

  @Regression("[integrity failures]")
  void aDamagedKeyIdRaisesTheAlert() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      write(ours.credentials(), ours, "/a");
      HostEditor.edit(
          ours, editor -> damageKeyId(editor, HostEditor.storedChildren(editor, "").get(2)));
      assertThatThrownBy(() -> assertReads(ours.credentials(), ours, "/a"))
          .isInstanceOf(KeeperException.ConnectionLossException.class);
      assertThat(ours.metric(1, "securekeeper_integrity_failures"))
          .as("integrity failures")
          .isOne();
      assertThat(ours.metric(1, "securekeeper_unknown_keys")).isOne();
    }
  }
}
