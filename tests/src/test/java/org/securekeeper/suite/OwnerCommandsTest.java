package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.kit.Product.securekeeper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;

/** The owner's commands against three running replicas. */
class OwnerCommandsTest {
  @TempDir static Path folder;
  static Ensemble ours;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder, 3, Options.of("securekeeper.clientsPerEnclave=2"));
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static X509Certificate serverCertificate(int k) throws Exception {
    try (RawClient client = new RawClient(ours.credentials().sslContext(true), ours.port(k))) {
      return (X509Certificate) client.socket.getSession().getPeerCertificates()[0];
    }
  }

  private static int keyIdOfANewWrite() throws Exception {
    try (ZooKeeper zk = ours.credentials().connect(ours.address(1))) {
      zk.setData("/", new byte[7777 - 48], -1);
    }
    try (Stream<Path> files = Files.list(ours.host(1).resolve("data/version-2"))) {
      Path log =
          files
              .filter(f -> f.getFileName().toString().startsWith("log."))
              .max(Comparator.comparing(f -> f.toFile().lastModified()))
              .orElseThrow();
      String hex = HexFormat.of().formatHex(Files.readAllBytes(log));
      int at = hex.lastIndexOf("%08x01000000".formatted(7777)) + 16;
      return Integer.parseInt(hex, at, at + 8, 16);
    }
  }

  @Test
  void rotationUnderLoadFailsNoReadAndRenewsTheCertificateUnderLiveSessions() throws Exception {
    int keyBefore = keyIdOfANewWrite();
    X509Certificate before = serverCertificate(1);
    List<ZooKeeper> clients = new ArrayList<>();
    for (int k = 1; k <= 3; k++) {
      clients.add(ours.credentials().connect(ours.address(k)));
    }
    clients.get(0).create("/survivor", null, OPEN_ACL_UNSAFE, EPHEMERAL);
    try (Load load = new Load("/rotating-", clients)) {
      load.awaitMore(50);
      ours.asOwner("rotate").ok();
      load.awaitMore(50);
      assertThat(load.faults).isEmpty();
    }
    assertThat(keyIdOfANewWrite()).isEqualTo(keyBefore + 1);
    assertThat(serverCertificate(1).getPublicKey()).isNotEqualTo(before.getPublicKey());
    assertThat(clients.get(1).exists("/survivor", false)).isNotNull();
    for (ZooKeeper client : clients) {
      client.close();
    }
  }

  @Test
  void aRotationWaitsForAReplicaThatIsDownAndWatchFinishesItWhenThatComesBackEmpty()
      throws Exception {
    int keyBefore = keyIdOfANewWrite();
    ours.kill(3);
    assertThat(ours.asOwner("rotate").failed())
        .contains(
            ours.address(1) + ": bundle",
            ours.address(3) + ": not provisioned: cannot connect",
            "once " + ours.address(3) + " can read it");
    ours.awaitServing(1);
    assertThat(keyIdOfANewWrite()).isEqualTo(keyBefore);

    Path output = folder.resolve("watch.log");
    Process watch =
        Product.start(
            Product.command("provision", "--watch", "--interval", 1, "--owner", ours.owner()),
            output);
    try {
      await().until(() -> Product.read(output).contains("not provisioned"));
      Files.delete(ours.host(3).resolve("keys/keys.sealed"));
      ours.launch(3);
      await()
          .until(
              () -> Product.read(output).split("writing with key " + (keyBefore + 1)).length == 4);
      ours.awaitServing(3);
      assertThat(keyIdOfANewWrite()).isEqualTo(keyBefore + 1);
    } finally {
      Product.stop(watch.toHandle());
    }
  }

  @Test
  void aRevokedClientLosesItsConnectionsWhileOthersGoOn() throws Exception {
    Credentials leaver = ours.addClient("leaver, #1");
    int keyBefore = keyIdOfANewWrite();
    try (RawClient stays = ours.raw();
        RawClient goes = new RawClient(leaver.sslContext(true), ours.port())) {
      goes.connect(0, new byte[16]);
      assertThat(stays.call(OpCode.create, new CreateRequest("/stays", null, OPEN_ACL_UNSAFE, 1)))
          .isZero();
      ours.asOwner("client", "revoke", "leaver, #1").ok();
      assertThat(goes.call(OpCode.getData, new GetDataRequest("/stays", false))).isZero();

      ours.asOwner("provision").ok();
      assertThat(goes.receive()).isNull();
      assertThat(stays.call(OpCode.getData, new GetDataRequest("/stays", false))).isZero();
    }
    try (RawClient again = new RawClient(leaver.sslContext(true), ours.port(2))) {
      assertThatThrownBy(() -> again.connect(0, new byte[16])).isInstanceOf(IOException.class);
    }
    ours.awaitLog(2, "certificate is revoked");
    assertThat(keyIdOfANewWrite()).isEqualTo(keyBefore + 1);
    assertThat(ours.asOwner("client", "list").ok())
        .containsPattern("valid .* dev\nrevoked .* leaver, #1\n");
    assertThat(ours.asOwner("client", "revoke", "nobody").failed()).contains("no client nobody");
  }

  @Test
  void onlyApprovedMeasurementsGetABundleAndTwoBuildsCanBeApprovedAtOnce() throws Exception {
    String counter = securekeeper("measure").ok().replaceAll("(?s).*counter +(\\w+).*", "$1");
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    ours.asOwner("trust", "add", "AB".repeat(32)).ok();
    ours.asOwner("trust", "remove", counter).ok();
    assertThat(ours.asOwner("provision", ours.address(1)).failed())
        .contains("measurement", counter);
    assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(serial);
    ours.asOwner("trust", "add").ok();
    assertThat(ours.asOwner("trust", "list").ok().lines())
        .hasSize(3)
        .contains(counter, "ab".repeat(32));
    assertThat(ours.asOwner("provision", ours.address(1)).ok())
        .contains(counter + " on " + Product.platform());
  }

  @Test
  void aReplicaCanGetAnotherNameAndBeForgotten() throws Exception {
    ours.asOwner("provision", ours.address(2), "--name", "zk2.example.org").ok();
    assertThat(serverCertificate(2).getSubjectAlternativeNames())
        .contains(List.of(2, "zk2.example.org"));
    String gone = "127.0.0.1:" + (ours.port() + 9);
    assertThat(ours.asOwner("provision", gone).failed()).contains("cannot connect");
    assertThat(ours.asOwner("provision", "--forget", gone).ok()).doesNotContain(gone);
    assertThat(ours.asOwner("provision", "--forget", gone).failed())
        .contains("not one of the replicas");
  }

  @Test
  void aSettingIsCheckedAndTakesEffectOnLiveConnections() throws Exception {
    assertThat(ours.asOwner("settings", "collateral", "ftp://127.0.0.1").failed())
        .contains("collateral must be");
    List<ACL> byAddress = Arrays.asList(new ACL(Perms.ALL, new Id("ip", "127.0.0.1")));
    try (RawClient client = ours.raw()) {
      ours.asOwner("settings", "clearSchemes", "x509").ok();
      ours.asOwner("provision").ok();
      assertThat(client.call(OpCode.create, new CreateRequest("/ip", null, byAddress, 1)))
          .as("the host cannot read the address")
          .isEqualTo(Code.INVALIDACL.intValue());
      ours.asOwner("settings", "clearSchemes", "x509,ip").ok();
      ours.asOwner("provision").ok();
      assertThat(client.call(OpCode.create, new CreateRequest("/ip", null, byAddress, 1))).isZero();
    }
  }

  @Test
  void theOwnersFolderIsPrivateAndOpensOnlyWithItsPassphrase() throws Exception {
    Path owner = folder.resolve("protected");
    Path right = Files.writeString(folder.resolve("right"), "correct hörse\n");
    Path asSavedOnWindows =
        Files.writeString(folder.resolve("windows"), "\uFEFFcorrect hörse \r\n");
    Path wrong = Files.writeString(folder.resolve("wrong"), "wrong");
    assertThat(securekeeper("init", "--owner", owner).failed()).contains("A passphrase is needed");
    assertThat(owner).doesNotExist();
    securekeeper("init", "--owner", owner, "--passphrase-file", right).ok();
    assertThat(securekeeper("init", "--owner", owner, "--no-passphrase").failed())
        .contains("not an empty folder");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(owner)))
        .isEqualTo("rwx------");

    Path out = folder.resolve("issued");
    assertThat(
            securekeeper(
                    "client",
                    "add",
                    "a",
                    "--out",
                    out,
                    "--owner",
                    owner,
                    "--passphrase-file",
                    wrong)
                .failed())
        .contains("does not open");
    securekeeper(
            "client",
            "add",
            "a",
            "--out",
            out,
            "--owner",
            owner,
            "--passphrase-file",
            asSavedOnWindows)
        .ok();
    assertThat(out.toFile().list())
        .contains("ca.pem", "cert.pem", "key.pem", "client.properties", "keystore.p12");
    assertThat(
            securekeeper("provision", ours.address(1), "--owner", owner, "--passphrase-file", right)
                .failed())
        .contains("belongs to another deployment");
  }
}
