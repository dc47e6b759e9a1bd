package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;

/**
 * Runs the commands of docs/production.md, from the tarball, with four loopback addresses as hosts.
 */
class WalkThroughTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n# On ([^\n]*)\n(.*?)```");
  private static final String IN_TURN = "each host in turn, the new one first and the leader last";

  @TempDir Path folder;
  private final int port = Ports.block();
  private final Map<Integer, Process> servers = new HashMap<>();

  private ProcessBuilder shell(String machine, int id, String script) throws IOException {
    Path home = Files.createDirectories(folder.resolve(machine));
    ProcessBuilder shell = Product.process("sh", "-euc", script).directory(home.toFile());
    Map<String, String> environment = shell.environment();
    environment.put("PATH", home.resolve("securekeeper/bin") + ":" + environment.get("PATH"));
    environment.put("SECUREKEEPER_PASSPHRASE", "for this test");
    environment.put("ZK4", "127.0.0.4");
    environment.putAll(
        Map.of(
            "ZK1",
            "127.0.0.1",
            "ZK2",
            "127.0.0.2",
            "ZK3",
            "127.0.0.3",
            "PORT",
            "" + port,
            "QUORUM",
            "" + (port + 1),
            "ELECTION",
            "" + (port + 2),
            "ID",
            "" + id,
            "ME",
            "127.0.0." + id,
            "SHARED",
            folder.resolve("shared").toString(),
            "PLATFORM",
            Product.platform().equals("HW") ? "" : "--insecure-platform"));
    return shell;
  }

  private List<Integer> hosts(String where) throws Exception {
    return switch (where) {
      case "the owner's machine" -> List.of();
      case "one host" -> List.of(1);
      case "each host" -> List.of(1, 2, 3);
      case "the new host" -> List.of(4);
      case "every machine" -> List.of(4, 1, 2, 3);
      case IN_TURN -> {
        String leader =
            status().ok().replaceAll("(?s).*127\\.0\\.0\\.(\\d):\\d+ +ready +leader.*", "$1");
        yield Stream.of(4, 1, 2, 3)
            .sorted(Comparator.comparing(Integer.valueOf(leader)::equals))
            .toList();
      }
      default -> throw new AssertionError("no such machine: " + where);
    };
  }

  private Product.Result status() throws Exception {
    return Build.TODAY.runBriefly("status", "--owner", folder.resolve("owner/owner"));
  }

  private void stop(int id) {
    if (servers.containsKey(id)) {
      Product.stop(servers.remove(id).toHandle());
    }
  }

  @Test
  void everyCommandWorks() throws Exception {
    try (Stream<Path> built = Files.list(Product.ROOT.resolve("build"))) {
      Path tarball =
          built.filter(file -> file.toString().endsWith(".tar.gz")).findFirst().orElseThrow();
      Files.copy(
          tarball, Files.createDirectory(folder.resolve("shared")).resolve(tarball.getFileName()));
    }
    StringBuilder output = new StringBuilder();
    try {
      for (MatchResult block :
          BLOCK
              .matcher(Product.read(Product.ROOT.resolve("docs/production.md")))
              .results()
              .toList()) {
        String where = block.group(1);
        if (where.contains("owner") || where.contains("every machine")) {
          output.append(Product.run(shell("owner", 0, block.group(2))).ok());
        }
        for (int id : hosts(where)) {
          ProcessBuilder shell = shell("host-" + id, id, block.group(2));
          if (block.group(2).contains("securekeeper server")) {
            stop(id);
            servers.put(id, Product.start(shell, folder.resolve("server-" + id + ".log")));
          } else {
            output.append(Product.run(shell).ok());
          }
          if (where.equals(IN_TURN)) {
            Product.await().until(() -> status().code() == 0);
          }
        }
      }
      assertThat(status().ok()).contains("127.0.0.4").doesNotContain("observer");
      stop(1);
      stop(4); // two of the first three would be a quorum, had the fourth no vote
      Product.await().untilAsserted(() -> assertThat(status().output()).doesNotContain(" ready "));
    } finally {
      servers.values().forEach(server -> Product.stop(server.toHandle()));
    }
    assertThat(output)
        .contains("leader", "follower", ": 0 damaged", "myid 1")
        .containsSubsequence("\nhunter2\n", "observer", "\nhunter2\n");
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
