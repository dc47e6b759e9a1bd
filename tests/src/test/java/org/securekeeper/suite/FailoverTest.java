package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Replicas that die, restart, and lose their keys. */
class FailoverTest {
  @TempDir Path folder;

  private static void assertAllThere(Ensemble ensemble, Map<String, String> acknowledged)
      throws Exception {
    try (ZooKeeper zk = ensemble.connect()) {
      zk.sync("/");
      for (var write : acknowledged.entrySet()) {
        assertThat(new String(zk.getData(write.getKey(), false, null), UTF_8))
            .isEqualTo(write.getValue());
      }
    }
  }

  @Test
  void noAcknowledgedWriteIsLostWithTheLeaderOrAnyKindOfRestart() throws Exception {
    try (Ensemble ensemble = new Ensemble(folder, 3, Options.of())) {
      List<ZooKeeperAdmin> clients =
          List.of(ensemble.connect(), ensemble.connect(), ensemble.connect());
      Load load = new Load("/queue-", clients);
      load.awaitMore(300);
      int leader = ensemble.leader();
      ensemble.kill(leader);
      load.awaitMore(300);
      load.close();
      for (ZooKeeper client : clients) {
        client.close();
      }
      assertThat(ensemble.leader()).isNotEqualTo(leader);
      assertThat(load.faults).isSubsetOf("CONNECTIONLOSS");
      assertAllThere(ensemble, load.acknowledged);
      assertThat(ensemble.devOutput()).contains("Replica " + leader + " died");

      // SIGTERM to dev ends every replica, and dev on the same folder keeps keys and data.
      long survivor = ensemble.pid(ensemble.leader());
      ensemble.stop();
      assertThat(ProcessHandle.of(survivor)).isEmpty();
      ensemble.runDev();
      assertAllThere(ensemble, load.acknowledged);

      // Replicas restart without the owner.
      Files.move(ensemble.owner(), folder.resolve("away"));
      ensemble.restart();
      assertAllThere(ensemble, load.acknowledged);
      Files.move(folder.resolve("away"), ensemble.owner());

      // With only zoo.cfg and data left, they wait, and provision brings the data back.
      ensemble.stop();
      for (int k = 1; k <= 3; k++) {
        try (Stream<Path> files = Files.list(ensemble.host(k))) {
          for (Path file :
              files.filter(f -> !f.endsWith("zoo.cfg") && !f.endsWith("data")).toList()) {
            SafeFiles.deleteTree(file);
          }
        }
        ensemble.launch(k);
      }
      IntStream.rangeClosed(1, 3).forEach(k -> ensemble.awaitLog(k, "Waiting for keys"));
      Stream<String> replaced =
          IntStream.rangeClosed(1, 3).mapToObj(k -> "--replace=" + ensemble.address(k));
      assertThat(ensemble.asOwner(Stream.concat(Stream.of("provision"), replaced).toArray()).ok())
          .contains(ensemble.address(3) + ": bundle");
      assertAllThere(ensemble, load.acknowledged);
    }
  }
}
