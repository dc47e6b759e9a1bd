package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Machines;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;

/**
 * Runs the commands of docs/production.md, from the tarball, with four loopback addresses as hosts.
 */
class WalkThroughTest {
  private static final String IN_TURN = "each host in turn, the new one first and the leader last";

  @TempDir Path folder;

  private List<Integer> inTurn() throws Exception {
    String leader =
        status().ok().replaceAll("(?s).*127\\.0\\.0\\.(\\d):\\d+ +ready +leader.*", "$1");
    return Stream.of(4, 1, 2, 3)
        .sorted(Comparator.comparing(Integer.valueOf(leader)::equals))
        .toList();
  }

  private Product.Result status() throws Exception {
    return Build.TODAY.runBriefly("status", "--owner", folder.resolve("owner/owner"));
  }

  @Test
  void everyCommandWorks() throws Exception {
    try (Machines machines = new Machines(folder, Path.of("securekeeper/bin"));
        Stream<Path> built = Files.list(Product.ROOT.resolve("build"))) {
      Path tarball =
          built.filter(file -> file.toString().endsWith(".tar.gz")).findFirst().orElseThrow();
      Files.copy(tarball, machines.shared().resolve(tarball.getFileName()));
      for (Machines.Block block : Machines.blocksOf("docs/production.md")) {
        boolean inTurn = block.where().equals(IN_TURN);
        for (int machine : inTurn ? inTurn() : Machines.named(block.where())) {
          machines.run(machine, block.script());
          if (inTurn) {
            Product.await().until(() -> status().code() == 0);
          }
        }
      }
      assertThat(status().ok()).contains("127.0.0.4").doesNotContain("observer");
      machines.stop(1);
      machines.stop(4); // two of the first three would be a quorum, had the fourth no vote
      Product.await().untilAsserted(() -> assertThat(status().output()).doesNotContain(" ready "));
      assertThat(machines.output)
          .contains("leader", "follower", ": 0 damaged", "myid 1")
          .containsSubsequence("\nhunter2\n", "observer", "\nhunter2\n");
    }
    assertThat(folder.resolve("owner/securekeeper/share").toFile().list())
        .contains("zoo.cfg", "securekeeper.service", "securekeeper.bash", "Containerfile");
    assertThat(folder.resolve("owner/securekeeper/share/kubernetes/replicas.yaml")).exists();
  }

  @Test
  void theServerJarAloneReplacesZooKeepersInItsClassPath() throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of())) {
      ours.stop();
      Path jar =
          Files.copy(
              Product.DIST.resolve("lib/securekeeper-server-3.9.6.jar"),
              folder.resolve("zookeeper-3.9.6.jar"));
      ProcessBuilder java =
          Product.zooKeeper(
              jar,
              List.of(),
              "org.apache.zookeeper.server.quorum.QuorumPeerMain",
              ours.host(1).resolve("zoo.cfg"));
      java.command()
          .replaceAll(
              word ->
                  word.replaceAll(
                      ":[^:]*/(bc|picocli)[^:/]*\\.jar", "")); // not in ZooKeeper's distribution
      java.environment().put("LD_PRELOAD", System.getenv("LD_PRELOAD"));
      Process server = Product.start(java, ours.host(1).resolve("server.log"));
      ours.awaitServing(1);
      try (ZooKeeper zk = ours.connect()) {
        assertThat(zk.create("/alone-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL))
            .isEqualTo("/alone-0000000000");
      }
      Product.stop(server.toHandle());
      assertThat(ours.host(1).resolve("keys/native/entry.enclave")).exists();
    }
  }
}
