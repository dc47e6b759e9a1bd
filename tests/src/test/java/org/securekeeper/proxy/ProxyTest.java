package org.securekeeper.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ClientInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.Product;

/** The commands that act as a client, `proxy` and `shell`, against three real replicas. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ProxyTest {
  @TempDir static Path folder;
  private static Pki ca;
  private static Ensemble ours;
  private static Path dev;

  @BeforeAll
  static void start() throws Exception {
    ca = Pki.root("CN=company", Terms.CA);
    Ensemble.initOwner(folder, ca);
    ours = new Ensemble(folder, 3, Options.of());
    dev = ours.credentials().folder();
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static Path pemFolder(String name, Pki client) throws Exception {
    return client.credentials(folder.resolve(name), dev.resolve("ca.pem")).folder();
  }

  private static List<String> identities(ZooKeeper client) throws Exception {
    return client.whoAmI().stream().map(ClientInfo::getUser).toList();
  }

  private static List<String> identitiesOfANewClient(RunningProxy proxy) throws Exception {
    try (ZooKeeper client = proxy.connect()) {
      return identities(client);
    }
  }

  private static Product.Result shell(Object... arguments) throws Exception {
    Stream<Object> command = Stream.of("shell", "--server", ours.address(1));
    return Product.securekeeper(Stream.concat(command, Stream.of(arguments)).toArray());
  }

  private static String measurements() throws Exception {
    byte[] entry = Images.in(Build.TODAY.nativeFolder()).measurement(Images.Kind.ENTRY);
    return "--attest=measurements=" + HexFormat.of().formatHex(entry);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aSessionOutlivesItsReplicaAndNothingOfItIsLogged() throws Exception {
    byte[] secret = "hunter2".repeat(100_000).getBytes(UTF_8);
    try (var proxy = RunningProxy.start(folder, ours.connectString(), "--client", dev);
        ZooKeeper client = proxy.connect()) {
      assertThat(identities(client)).contains("CN=dev");
      client.create("/hidden", secret, OPEN_ACL_UNSAFE, EPHEMERAL);
      int serving = 1;
      while (!ours.word(serving, "cons").contains(Long.toHexString(client.getSessionId()))) {
        serving++;
      }
      ours.kill(serving);
      await()
          .untilAsserted(
              () -> assertThat(client.getData("/hidden", false, null)).isEqualTo(secret));
      assertThat(proxy.log()).contains("without attesting").doesNotContain("hidden", "hunter2");
    }
  }

  @Test
  void anAttestingProxyPassesWordsAndTheirWholeAnswers() throws Exception {
    Object[] flags = {"--client", dev, measurements(), "--attest=insecurePlatform=true"};
    try (var proxy = RunningProxy.start(folder, ours.address(1), flags)) {
      proxy.awaitLog("Replica " + ours.address(1) + " is trusted, and accepts this client");
      for (int i = 0; i < 20; i++) {
        assertThat(Plaintext.word(proxy.port(), "ruok")).isEqualTo("imok");
      }
      assertThat(Plaintext.word(proxy.port(), "mntr").lines())
          .hasSameSizeAs(ours.word(1, "mntr").lines().toList());
      assertThat(proxy.log()).contains("and attesting each replica");
    }
  }

  private static void assertRefusedOnceInTheLog(String server, String why, Object... flags)
      throws Exception {
    try (var proxy = RunningProxy.start(folder, server, flags)) {
      proxy.awaitLog("Cannot use replica " + server + ": " + why); // before any client
      for (int i = 0; i < 5; i++) {
        assertThat(Plaintext.word(proxy.port(), "ruok")).isEmpty();
      }
      assertThat(proxy.log()).containsOnlyOnce("Cannot use").containsOnlyOnce("no replica can");
    }
  }

  @Test
  void anotherEnclaveIsRefused() throws Exception {
    assertRefusedOnceInTheLog(
        ours.address(1),
        "its certificate is refused: the server's enclave is refused",
        "--client=" + dev,
        "--attest=measurements=" + "11".repeat(32),
        "--attest=insecurePlatform=true");
  }

  @Test
  void aServerOfAnotherCaIsRefused() throws Exception {
    assertRefusedOnceInTheLog(
        ours.address(1),
        "its certificate is not from a CA that this client trusts",
        "--cert=" + dev.resolve("cert.pem"),
        "--key=" + dev.resolve("key.pem"),
        "--ca=" + folder.resolve("ca/cert.pem"));
  }

  @Test
  void aRefusedClientCertificateIsNamedAsTheCause() throws Exception {
    Pki stranger = Pki.root("CN=elsewhere", Terms.CA).issue("CN=stranger", Terms.CLIENT);
    assertRefusedOnceInTheLog(
        ours.address(1), "it refuses this client", "--client", pemFolder("stranger", stranger));
  }

  @Test
  void aServerUnderANameThatItsCertificateLacksIsRefusedByBothCommands() throws Exception {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 impostor.test\n");
    String server = "impostor.test:" + ours.port(1);
    Path client = pemFolder("named", ca.issue("CN=named", Terms.CLIENT));
    Build resolving =
        Build.TODAY.with(
            Map.of(
                "SECUREKEEPER_JVM_FLAGS",
                Build.TODAY.jvmFlags() + " -Djdk.net.hosts.file=" + hosts));
    String why = "No subject alternative DNS name matching impostor.test";
    for (String command : List.of("proxy --listen=0", "shell")) {
      Path log = Files.createTempFile(folder, "named", ".log");
      ProcessBuilder builder = resolving.command((Object[]) command.split(" "));
      builder.command().addAll(List.of("--server=" + server, "--client=" + client));
      Process process = Product.start(builder, log);
      await().untilAsserted(() -> assertThat(Product.read(log)).contains(why));
      Product.stop(process.toHandle());
    }
  }

  @Test
  void renewedFilesAreUsedOnceTheyFitTogetherAndOpenConnectionsStay() throws Exception {
    Path live = pemFolder("live", ca.issue("CN=old", Terms.CLIENT));
    Path renewed = pemFolder("renewed", ca.issue("CN=new", Terms.CLIENT));
    try (var proxy = RunningProxy.start(folder, ours.address(1), "--client", live);
        ZooKeeper early = proxy.connect()) {
      Files.copy(renewed.resolve("cert.pem"), live.resolve("cert.pem"), REPLACE_EXISTING);
      assertThat(identitiesOfANewClient(proxy)).contains("CN=old");
      assertThat(identitiesOfANewClient(proxy)).contains("CN=old");
      assertThat(proxy.log()).containsOnlyOnce("Keeping the earlier credentials. No certificate");

      Files.copy(renewed.resolve("key.pem"), live.resolve("key.pem"), REPLACE_EXISTING);
      assertThat(identitiesOfANewClient(proxy)).contains("CN=new");
      assertThat(identities(early)).contains("CN=old");
    }
  }

  @Test
  void theShellTakesPemFilesAndAttestsIfAsked() throws Exception {
    Pki client = ca.issue("CN=team", Terms.CA).issue("CN=typist", Terms.CLIENT.key("RSA-2048"));
    Path files = pemFolder("typist", client);
    String insecure = "--attest=insecurePlatform=true";
    assertThat(
            shell(
                    "--cert=" + files.resolve("cert.pem"),
                    "--key=" + files.resolve("key.pem"),
                    "--ca=" + files.resolve("ca.pem"),
                    measurements(),
                    insecure,
                    "whoami")
                .ok())
        .contains("x509: CN=typist");
    Product.Result refused =
        shell("--client", files, "--attest=measurements=" + "11".repeat(32), insecure, "ls", "/");
    assertThat(refused.code()).isNotZero();
    assertThat(refused.output()).contains("the server's enclave is refused");
  }

  /** No folder is given that exists, so none of these can come to listen. */
  @Test
  void mistakesInTheFlagsAreNamed() throws Exception {
    String noFolder = "is not a client's folder";
    String[][] cases = {
      {"--listen=0.0.0.0:0", "0.0.0.0:0 is not on loopback"},
      {"--listen=[::]:0", "or give --insecure-allow-remote-clients"},
      {"--listen=0.0.0.0:0 --insecure-allow-remote-clients", noFolder},
      {"--listen=[::1]:0", noFolder},
      {"--listen=localhost:0", noFolder},
      {"--listen=70000", "--listen takes HOST:PORT"},
      {"--listen=:0", "--listen takes HOST:PORT"},
      {"--listen=127.0.0.1:0/app", "A chroot goes in the client's own connect string"},
      {"--max-connections=0", "--max-connections must be from 1"},
      {"--cert=a --key=b --ca=c", "Give either --client, or --cert, --key and --ca."},
    };
    for (String[] each : cases) {
      Stream<String> fixed =
          Stream.of("proxy", "--server", ours.address(1), "--client", folder + "/none");
      Object[] words = Stream.concat(fixed, Stream.of(each[0].split(" "))).toArray();
      assertThat(Build.TODAY.runBriefly(words).failed()).as(each[0]).contains(each[1]);
    }
    assertThat(shell("--cert", dev, "--ca", dev, "whoami").failed()).contains(dev + " is a folder");
  }

  @Test
  void aReplicaLogsOnlyTheFirstOfManyPlaintextAttemptsAndPointsToTheProxy() throws Exception {
    int before = ours.log(2).length();
    for (int i = 0; i < 50; i++) {
      try (Socket reset = Plaintext.send(ours.port(2), new byte[1])) {
        reset.setSoLinger(true, 0);
      }
      try (Socket socket = Plaintext.send(ours.port(2), Plaintext.connectRequest(30_000))) {
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
    }
    assertThat(ours.log(2).substring(before).lines())
        .filteredOn(line -> line.matches(".*(plaintext|Exception|\tat ).*"))
        .hasSize(10)
        .allMatch(line -> line.contains("securekeeper proxy"));
  }
}
