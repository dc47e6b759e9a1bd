package org.securekeeper.members;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Members;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Probe;
import org.securekeeper.kit.Product;

/** A verified deployment with one replica, which is shared while it runs. */
class VerifiedMembersTest {
  @TempDir Path folder;
  private final List<Process> services = new ArrayList<>();
  private Ensemble ours;
  private Members members;

  @BeforeEach
  void share() throws Exception {
    ours = new Ensemble(folder, 1, Options.of().verified());
    members = Members.create(folder, ours.owner());
    members.found("share");
  }

  @AfterEach
  void stop() {
    services.forEach(service -> Product.stop(service.toHandle()));
    ours.close();
  }

  private Path data() {
    return ours.host(1).resolve("data");
  }

  private void assertWrites(Credentials client, String path) throws Exception {
    try (ZooKeeper zk = client.connect(ours.connectString())) {
      zk.create(path, new byte[1], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
  }

  private List<String> chartersInHistory() throws Exception {
    return members.run("alice bob", "audit", "--json", "--from", data()).jsonLines().stream()
        .filter(event -> event.has("charter"))
        .map(event -> event.get("charter").asText())
        .distinct()
        .toList();
  }

  private List<String> chartersInLog() throws Exception {
    return Pattern.compile("(?m)^Charter (\\d+)  (\\w+)")
        .matcher(members.run("", "charter", "log").ok())
        .results()
        .map(one -> one.group(1) + " " + one.group(2))
        .toList();
  }

  private String addressOf(int service) {
    return "127.0.0.1:" + (ours.port() + 70 + service);
  }

  private Probe probe(int service, String path) {
    return new Probe("127.0.0.1", ours.port() + 80 + service, path);
  }

  private Path cloneOf(int service) {
    return folder.resolve("clone-" + service);
  }

  private void serve(int service) throws Exception {
    Folders.copy(ours.owner(), cloneOf(service));
    Files.delete(cloneOf(service).resolve("copy-id"));
    services.add(
        Product.start(
            Product.command(
                "serve",
                "--owner",
                cloneOf(service),
                "--dir",
                folder.resolve("keys-" + service),
                "--interval",
                1,
                "--probes",
                "127.0.0.1:" + probe(service, "").port()),
            folder.resolve("keys-" + service + ".log")));
  }

  /** Brings it the members' new files, and none of the other service's. */
  private void tell(int service) throws Exception {
    Product.run(
            Product.process(
                "sh",
                "-c",
                "cp -R -u \"$0\"/proposals \"$0\"/revocations \"$1\"",
                ours.owner(),
                cloneOf(service)))
        .ok();
  }

  private void loseSealedFile() throws Exception {
    ours.stop();
    ours.launchWitness(1);
    Files.delete(ours.host(1).resolve("keys/keys.sealed"));
    ours.launch(1);
    ours.awaitServing(1);
  }

  @Test
  void twoKeyServicesCarryOutWhatTheMembersDecideAndEitherServesALostReplica() throws Exception {
    for (int service = 1; service <= 2; service++) {
      Path own = folder.resolve("keys-" + service);
      Build.TODAY
          .runBriefly("service", "new", "keys-" + service, "--out", own, "--no-passphrase")
          .ok();
      members.both("service", "add", own.resolve("service.pem"), addressOf(service));
    }
    serve(1);
    serve(2);
    for (int service = 1; service <= 2; service++) {
      Probe alive = probe(service, "/alive");
      Product.await().untilAsserted(() -> assertThat(alive.ask()).isEqualTo("200 alive"));
    }
    members.run("carol", "unseal").ok();
    assertThat(probe(1, "/ready").ask()).isEqualTo("503 not ready: it is sealed");
    assertThat(members.run("bob", "status").failed())
        .containsPattern("keys-2 .* sealed .*carol has given a share, and 1 is missing");
    members.run("bob", "unseal").ok();
    assertThat(probe(2, "/ready").ask()).isEqualTo("200 ready");

    Path app = folder.resolve("app");
    members
        .run(
            "bob",
            "proposal",
            "approve",
            Members.idIn(members.run("alice", "client", "add", "app", "--out", app).ok()))
        .ok();
    members.run("carol", "client", "revoke", "dev").ok();
    assertThat(members.run("carol", "status").failed()).contains("carol has seen the revocation");
    tell(1);
    Product.await()
        .untilAsserted(
            () -> assertThat(probe(2, "/ready").ask()).contains("its last round has failed"));
    assertThat(Product.read(folder.resolve("keys-2.log")))
        .contains("is under charter 4, and the folder ends at charter 3");
    tell(2);
    members
        .run("", "proposal", "apply", members.run("", "proposal", "list", "--ids").ok().strip())
        .ok();
    members.run("alice", "client", "fetch", "app", "--out", app).ok();
    assertWrites(new Credentials(app), "/before");
    Product.await()
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(chartersInHistory()).isEqualTo(chartersInLog()).hasSize(4));
    assertThatThrownBy(ours::raw).isInstanceOf(IOException.class);

    Product.await()
        .untilAsserted(
            () ->
                assertThat(members.run("alice", "status", "--json").ok()).contains("\"services\""));
    members.run("alice", "seal", addressOf(1)).ok();
    loseSealedFile();
    assertWrites(new Credentials(app), "/after");
    ours.assertNoAlarm();

    String metrics = probe(2, "/metrics").ask();
    assertThat(metrics)
        .contains("\nsecurekeeper_service_charter 4.0")
        .containsPattern("bundles_total [1-9]");
    assertThat(probe(1, "/metrics").ask()).contains("\nsecurekeeper_service_sealed 1.0");
    assertThat(
            Pattern.compile("securekeeper_\\w+")
                .matcher(Product.read(Product.DIST.resolve("share/alerts-key-service.yml")))
                .results()
                .map(MatchResult::group))
        .isNotEmpty()
        .allMatch(name -> metrics.contains("\n" + name));
  }

  @Test
  void newWitnessesAndANewEraEachNeedAPermitAndEveryCharterEntersAHistory() throws Exception {
    assertWrites(ours.credentials(), "/kept");
    Object[] replace = {
      "witness", "replace", "--remove", ours.witnessAddress(1), "--witness", ours.witnessAddress(2)
    };
    String permit = members.run("alice", replace).ok();
    assertThat(permit)
        .contains("+ permit: witness replace; witnesses " + ours.witnessAddress(2) + " (new)");
    assertThat(ours.witness(2)).doesNotExist();
    members.run("carol", "proposal", "approve", Members.idIn(permit)).ok();
    members.run("", "proposal", "apply", Members.idIn(permit)).ok();
    CompletableFuture<Void> started =
        CompletableFuture.runAsync(
            () ->
                Product.await()
                    .until(() -> Files.exists(ours.witness(2)) && ours.launchWitness(2).isAlive()));
    members.both(replace);
    started.join();
    assertThat(chartersInHistory()).isEqualTo(chartersInLog()).hasSize(3);

    Path backup = folder.resolve("backup");
    Build.TODAY.runBriefly("backup", "--from", data(), "--to", backup).ok();
    assertWrites(ours.credentials(), "/lost");
    ours.kill(1);
    Object[] era = {"era", "--from", backup, "--to", folder.resolve("restored")};
    assertThat(members.run("carol", era).ok())
        .containsPattern("\\+ permit: era, going back to zxid 0x\\w+\n");
    assertThat(folder.resolve("restored")).doesNotExist();
    assertThat(members.both(era)).contains("approved by alice, bob, carol", "Era 2 starts");
    Folders.replace(data(), folder.resolve("restored"));
    Files.writeString(data().resolve("myid"), "1");
    ours.launch(1);
    Product.await().until(() -> members.run("", "status", "--alive").code() == 0);
    members.both("provision");
    try (ZooKeeper zk = ours.connect()) {
      assertThat(zk.getChildren("/", false)).containsOnly("zookeeper", "kept");
      assertThat(zk.getData("/kept", false, null)).hasSize(1);
    }
    assertThat(chartersInHistory()).isEqualTo(chartersInLog().subList(3, 5));
    ours.assertNoAlarm();
  }
}
