package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.kit.Product.securekeeper;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Backing up, watching and debugging. */
class OperatorTest {
  @TempDir Path folder;

  @Test
  void aBackupUnderLoadRestoresOnFreshReplicasWhereOldClientsReconnect() throws Exception {
    Path backup = folder.resolve("backup");
    try (Ensemble ours = new Ensemble(folder.resolve("ours"), 3, Options.of("snapCount=200"));
        ZooKeeper client = ours.connect()) {
      Map<String, String> before;
      try (Load load = new Load("/n-", List.of(client))) {
        load.awaitMore(300);
        before = Map.copyOf(load.acknowledged);
        securekeeper("backup", "--from", ours.host(ours.leader()).resolve("data"), "--to", backup)
            .ok();
        load.awaitMore(20);
        assertThat(load.faults).isEmpty();
      }
      assertThat(ours.asOwner("verify", "--from", backup).ok()).contains(": 0 damaged");

      ours.stop();
      List<Object> restore = new ArrayList<>(List.of("restore", "--from", backup, "--raise-zxid"));
      for (int k = 1; k <= 3; k++) {
        SafeFiles.deleteTree(ours.host(k).resolve("data"));
        SafeFiles.deleteTree(ours.host(k).resolve("keys"));
        restore.addAll(List.of("--to", ours.host(k).resolve("data")));
      }
      securekeeper(restore.toArray()).ok();
      ours.runDev();

      // This client has seen a zxid that the backup has not.
      await().until(() -> client.exists("/", false) != null);
      for (var write : before.entrySet()) {
        assertThat(client.getData(write.getKey(), false, null))
            .asString(UTF_8)
            .isEqualTo(write.getValue());
      }
      assertThat(before)
          .doesNotContainKey(client.create("/n-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL));
    }
  }

  @Test
  void theCommandKnowsItsVersionAndZooKeepers() throws Exception {
    assertThat(Product.securekeeper("--version").ok())
        .matches("SecureKeeper [0-9.]+\nApache ZooKeeper [0-9.]+\n");
  }

  @Test
  void statusMetricsAndRevealShowWhatAReplicaDoes() throws Exception {
    int http = Ports.block();
    Options options =
        Options.of(
            "metricsProvider.className=org.apache.zookeeper.metrics.prometheus.PrometheusMetricsProvider",
            "metricsProvider.httpHost=127.0.0.1",
            "metricsProvider.httpPort=" + http,
            "audit.enable=true",
            "ssl.keyStore.location=/gone.jks");
    try (Ensemble ours = new Ensemble(folder, 1, options)) {
      assertThat(ours.log(1)).contains("ssl.keyStore.location has no effect");
      String entry = securekeeper("measure").ok().replaceAll("(?s).*entry +(\\w+).*", "$1");
      JsonNode status = new ObjectMapper().readTree(ours.asOwner("status", "--json").ok()).get(0);
      assertThat(
              Stream.of("ready", "role", "platform", "measurement", "serial")
                  .map(name -> status.get(name).asText()))
          .containsExactly("true", "standalone", Product.platform(), entry, "1");
      assertThat(status.get("keys").toString()).isEqualTo("{\"1\":\"write\"}");
      Instant expiry = Instant.parse(status.get("certificateExpiry").asText());

      String stored = ours.asOwner("path", "encrypt", "/app/größe").ok().strip();
      assertThat(ours.asOwner("path", "decrypt", stored).ok()).isEqualTo("/app/größe\n");
      assertThat(ours.asOwner("path", "decrypt", stored + "x").failed())
          .contains("not a whole stored path");
      try (ZooKeeper zk = ours.connect()) {
        zk.addAuthInfo("digest", "auditee:pw".getBytes(UTF_8));
        zk.create("/app", null, OPEN_ACL_UNSAFE, PERSISTENT);
        zk.create("/app/größe", null, OPEN_ACL_UNSAFE, PERSISTENT);
        zk.exists("/app/größe", true);
        assertThatThrownBy(
                () -> zk.create("/none/job-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL))
            .isInstanceOf(KeeperException.class);
        Path watches = Files.writeString(folder.resolve("wchp"), ours.word(1, "wchp"));
        assertThat(watches).content().contains(stored);
        assertThat(ours.asOwner("reveal", watches, ours.host(1).resolve("server.log")).ok())
            .startsWith("/app/größe\n")
            .contains("auditee", "znode=/app/größe", "znode=/none/job-");
      }

      assertThatThrownBy(
              () ->
                  new RawClient(ours.credentials().sslContext(false), ours.port())
                      .connect(0, new byte[16]))
          .isInstanceOf(IOException.class);
      ours.awaitLog(1, "sent no certificate");
      String scrape =
          new String(
              URI.create("http://127.0.0.1:" + http + "/metrics")
                  .toURL()
                  .openStream()
                  .readAllBytes(),
              UTF_8);
      assertThat(scrape)
          .contains("securekeeper_handshake_failures{key=\"certificate_missing\",} 1.0")
          .contains("securekeeper_certificate_expiry_seconds " + (double) expiry.getEpochSecond())
          .containsPattern("securekeeper_average_batch_size [1-9]")
          .containsPattern("securekeeper_crossings [1-9]");
      String rules = Product.read(Product.DIST.resolve("share/alerts.yml"));
      assertThat(
              Pattern.compile("securekeeper_\\w+").matcher(rules).results().map(MatchResult::group))
          .isNotEmpty()
          .allMatch(name -> scrape.contains("\n" + name));

      Path zooCfg = ours.host(1).resolve("zoo.cfg");
      assertThat(securekeeper("doctor", zooCfg).failed())
          .containsPattern("FAIL +ports +Cannot listen");
      ours.stop();
      assertThat(securekeeper("doctor", zooCfg).ok())
          .contains("bundle 1 unseals", "Remove ssl.keyStore.location");
      Files.setPosixFilePermissions(
          ours.host(1).resolve("keys"), PosixFilePermissions.fromString("rwxr-xr-x"));
      assertThat(securekeeper("doctor", zooCfg).failed()).contains("chmod 700");

      assertThat(securekeeper("status", "--alive", ours.address(1)).failed()).contains("down");
      SafeFiles.deleteTree(ours.host(1).resolve("keys"));
      ours.launch(1);
      ours.awaitLog(1, "Waiting for keys");
      await().untilAsserted(() -> securekeeper("status", "--alive", ours.address(1)).ok());
      assertThat(securekeeper("status", ours.address(1)).failed())
          .contains("alive", "waiting-for-keys");
    }
  }
}
