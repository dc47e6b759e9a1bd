package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Options;

/** A verified deployment of one replica and one witness, whose node /config has a value. */
abstract class OneReplica {
  @TempDir Path folder;
  Ensemble ours;

  void start(String... lines) throws Exception {
    ours = new Ensemble(folder, 1, Options.of(lines).verified());
  }

  @AfterEach
  void stop() {
    ours.close();
  }

  Path data() {
    return ours.host(1).resolve("data");
  }

  void set(String value) throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      if (zk.exists("/config", false) == null) {
        zk.create("/config", null, OPEN_ACL_UNSAFE, PERSISTENT);
      }
      zk.setData("/config", value.getBytes(UTF_8), -1);
    }
  }

  String get() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      return new String(zk.getData("/config", false, null), UTF_8);
    }
  }

  /** Restarts the replica from a copy of {@code other}. The witness goes on. */
  void restartFrom(Path other) throws Exception {
    ours.kill(1);
    Folders.replace(data(), other);
    ours.launch(1);
    ours.awaitServing(1);
  }

  /** {@code dev} would end the witness with its last replica. */
  void leaveDev() throws Exception {
    ours.stop();
    ours.launchWitness(1);
    ours.launch(1);
    ours.awaitServing(1);
  }

  /** Returns what {@code status} says. */
  String assertRefusesClientsBecause(String cause) throws Exception {
    await().untilAsserted(() -> assertThat(ours.asOwner("status").failed()).contains(cause));
    assertThatThrownBy(ours::raw).isInstanceOf(IOException.class);
    assertThat(ours.metric(1, "securekeeper_history_fault")).isEqualTo(1);
    return ours.asOwner("status").failed();
  }
}
