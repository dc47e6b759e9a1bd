package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.ConnectRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Stock;

/** Who gets a session. The clients' CA is the owner's own, with an RSA key. */
class TlsTest {
  private static final String SUBJECT = "EMAILADDRESS=ann@example.org,CN=Doe\\, Ann,O=Example";
  private static final Options OPTIONS = Options.of("X509AuthenticationProvider.superUser=CN=root");

  @TempDir static Path folder;
  static Pki ca;
  static Ensemble ours;
  static int securePort;

  @BeforeAll
  static void start() throws Exception {
    ca = Pki.root("CN=Own CA", Terms.CA.key("RSA-2048"));
    String said = Ensemble.initOwner(folder, ca);
    assertThat(said).contains("warning: the CA CN=Own CA can also certify hosts");
    securePort = Ports.block();
    ours =
        new Ensemble(
            folder,
            1,
            Options.of(
                OPTIONS.lines().get(0),
                "secureClientPortAddress=127.0.0.1",
                "secureClientPort=" + securePort));
    await().untilAsserted(() -> new Socket("127.0.0.1", securePort).close());
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static Credentials credentials(Pki client) throws Exception {
    return client.credentials(
        Files.createTempDirectory(folder, "client"), folder.resolve("client/ca.pem"));
  }

  private static void assertRefused(SSLContext context, String protocol, String reason)
      throws Exception {
    int before = ours.log(1).length();
    try (RawClient client = new RawClient(context, ours.port(), protocol)) {
      assertThatThrownBy(() -> client.connect(0, new byte[16])).isInstanceOf(IOException.class);
    }
    await()
        .untilAsserted(
            () ->
                assertThat(ours.log(1).substring(before))
                    .containsPattern("TLS handshake with \\S+ failed: .*" + reason));
  }

  private static void assertRefused(Pki client, String protocol, String reason) throws Exception {
    assertRefused(credentials(client).sslContext(true), protocol, reason);
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.2,RSA-2048",
    "TLSv1.3,RSA-2048",
    "TLSv1.2,secp256r1",
    "TLSv1.3,secp256r1",
    "TLSv1.2,secp384r1",
    "TLSv1.3,secp384r1"
  })
  void aChainOfEachKeyTypeGetsASessionOnBothPorts(String protocol, String keyType)
      throws Exception {
    Pki client =
        ca.issue("CN=between", Terms.CA.key(keyType)).issue("CN=leaf", Terms.CLIENT.key(keyType));
    for (int port : List.of(ours.port(), securePort)) {
      try (RawClient raw = new RawClient(credentials(client).sslContext(true), port, protocol)) {
        assertThat(raw.connect(0, new byte[16]).getSessionId()).isNotZero();
        assertThat(raw.socket.getSession().getProtocol()).isEqualTo(protocol);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aBadCertificateFailsTheHandshakeWithItsReasonInTheLog(String protocol) throws Exception {
    Pki leaf = ca.issue("CN=leaf", Terms.CLIENT);
    assertRefused(ours.credentials().sslContext(false), protocol, "sent no certificate");
    assertRefused(ca.issue("CN=x", Terms.CLIENT.days(-2, -1)), protocol, "has expired");
    assertRefused(ca.issue("CN=x", Terms.CLIENT.days(1, 2)), protocol, "not valid yet");
    assertRefused(
        ca.issue("CN=old", Terms.CA.days(-2, -1)).issue("CN=x", Terms.CLIENT),
        protocol,
        "has expired");
    assertRefused(
        Pki.root("CN=Own CA", Terms.CA).issue("CN=x", Terms.CLIENT),
        protocol,
        "not from the owner's client CA");
    assertRefused(leaf.issue("CN=x", Terms.CLIENT), protocol, "not from the owner's client CA");
    assertRefused(ca.issue("CN=x", Terms.SERVER), protocol, "not meant for TLS clients");
    assertRefused(ca.issue("CN=x", Terms.CLIENT.key("RSA-1024")), protocol, "RSA-2048 or more");
    assertThat(ours.word(1, "mntr"))
        .containsPattern("certificate_expired_securekeeper_handshake_failures\t[24]");
  }

  @Test
  void aPlaintextClientIsRefusedOnBothPortsAndToldToUseTls() throws Exception {
    for (int port : List.of(ours.port(), securePort)) {
      try (Socket socket = new Socket("127.0.0.1", port)) {
        byte[] connect = RawClient.encode(new ConnectRequest(0, 0, 30_000, 0, new byte[16], false));
        socket
            .getOutputStream()
            .write(
                ByteBuffer.allocate(4 + connect.length)
                    .putInt(connect.length)
                    .put(connect)
                    .array());
        assertThat(socket.getInputStream().readAllBytes()).isEmpty();
        ours.awaitLog(
            1, "Refused a plaintext client at /127.0.0.1:" + socket.getLocalPort() + ": use TLS");
      }
    }
  }

  @Test
  void aWordInClearOpensNoSession() throws Exception {
    long sessions = ours.metric(1, "connection_request_count");
    for (String word : List.of("ruok", "stmk", "wchp")) {
      try (Socket socket = new Socket("127.0.0.1", ours.port())) {
        byte[] connect = RawClient.encode(new ConnectRequest(0, 0, 30_000, 0, new byte[16], false));
        ByteBuffer bytes = ByteBuffer.allocate(200).put(word.getBytes(UTF_8));
        (word.equals("stmk") ? bytes.putLong(0) : bytes).putInt(connect.length).put(connect);
        socket.getOutputStream().write(bytes.array());
        socket.getInputStream().readAllBytes();
      }
    }
    assertThat(ours.metric(1, "connection_request_count")).isEqualTo(sessions);
  }

  @Test
  void fourLetterWordsWorkInsideTlsAndInClearOnlyOnTheClientPort() throws Exception {
    try (RawClient client = new RawClient(ours.credentials().sslContext(true), securePort)) {
      assertThat(client.word("ruok")).isEqualTo("imok");
    }
    try (RawClient client =
        new RawClient(ours.credentials().sslContext(false), securePort, "TLSv1.2")) {
      assertThatThrownBy(() -> client.word("ruok")).isInstanceOf(IOException.class);
    }
    assertThat(ours.word(1, "ruok")).startsWith("imok");
    assertThat(FourLetterWordMain.send4LetterWord("127.0.0.1", securePort, "ruok")).isEmpty();
  }

  private static String x509Results(
      String address, Credentials owner, Credentials reader, Credentials root) throws Exception {
    try (ZooKeeper a = owner.connect(address);
        ZooKeeper b = reader.connect(address);
        ZooKeeper superUser = root.connect(address)) {
      a.create("/x509", new byte[1], CREATOR_ALL_ACL, PERSISTENT);
      assertThatThrownBy(() -> b.getData("/x509", false, null))
          .isInstanceOf(KeeperException.NoAuthException.class);
      List<ACL> acl = new ArrayList<>(a.getACL("/x509", null));
      acl.add(new ACL(Perms.READ, new Id("x509", "CN=b")));
      a.setACL("/x509", acl, -1);
      assertThat(b.getData("/x509", false, null)).hasSize(1);
      assertThatThrownBy(() -> b.setData("/x509", null, -1))
          .isInstanceOf(KeeperException.NoAuthException.class);
      superUser.setData("/x509", null, -1);
      return b.getACL("/x509", null).toString();
    }
  }

  @Test
  void x509AclsAreEnforcedAndSpeltAsOnStock() throws Exception {
    try (Stock stock = new Stock(folder.resolve("stock"), OPTIONS)) {
      String expected =
          x509Results(
              stock.connectString(),
              stock.client(SUBJECT, "a"),
              stock.client("CN=b", "b"),
              stock.client("CN=root", "root"));
      assertThat(expected).contains("1.2.840.113549.1.9.1=#16", "Ann");
      assertThat(
              x509Results(
                  ours.connectString(),
                  credentials(ca.issue(SUBJECT, Terms.CLIENT)),
                  ours.addClient("b"),
                  ours.addClient("root")))
          .isEqualTo(expected);
    }
  }

  @Test
  void aCertificateOfTheOwnersOwnCaIsRevokedByItsFile() throws Exception {
    Credentials revoked = credentials(ca.issue("CN=gone", Terms.CLIENT));
    ours.asOwner("client", "revoke", "--cert", revoked.folder().resolve("cert.pem")).ok();
    ours.asOwner("provision", "127.0.0.1:" + ours.port()).ok();
    assertRefused(revoked.sslContext(true), "TLSv1.3", "is revoked");
  }
}
