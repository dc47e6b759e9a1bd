package org.securekeeper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Role;
import org.securekeeper.attest.TestCertificates;
import org.securekeeper.attest.TestCertificates.Holder;
import org.securekeeper.attest.TestEvidence;

/** Stock clients, set up by properties alone, against a stock server with virtual evidence. */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class AttestedSslContextTest {
  private static final String SUPPLIER = "zookeeper.ssl.context.supplier.class";

  private Path folder;
  private StockServer server;
  private Properties saved;

  @BeforeAll
  void startServer(@TempDir Path temporary) throws IOException {
    folder = temporary;
    Owner owner = new Owner();
    KeyPair keys = TestCertificates.keyPair();
    byte[] claims = Owner.claims(Role.ENTRY, Owner.DEPLOYMENT, keys);
    byte[] evidence =
        TestEvidence.virtual(HexFormat.of().parseHex(Owner.MEASUREMENT), Claims.reportData(claims));
    writeKeyStore("client.pem", owner.ca.issue("client", TestCertificates.keyPair(), false));
    Files.writeString(folder.resolve("other-ca.pem"), TestCertificates.pem(new Owner().ca));
    server =
        StockServer.start(
            folder,
            writeKeyStore(
                "server.pem", owner.server(Owner.HOST, keys, RaTls.encode(evidence, claims))),
            Files.writeString(folder.resolve("ca.pem"), TestCertificates.pem(owner.ca)));
  }

  @AfterAll
  void stopServer() {
    server.close();
  }

  @BeforeEach
  void setProperties() {
    saved = (Properties) System.getProperties().clone();
    System.setProperty("zookeeper.client.secure", "true");
    System.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
    System.setProperty("zookeeper.ssl.keyStore.location", folder.resolve("client.pem").toString());
    System.setProperty("zookeeper.ssl.trustStore.location", folder.resolve("ca.pem").toString());
    System.setProperty(SUPPLIER, "org.securekeeper.client.AttestedSslContext");
    System.setProperty(
        "securekeeper.client.measurements", "00".repeat(32) + ", " + Owner.MEASUREMENT);
    System.setProperty("securekeeper.client.deployment", Owner.DEPLOYMENT);
    System.setProperty("securekeeper.client.insecurePlatform", "true");
  }

  @AfterEach
  void restoreProperties() {
    System.setProperties(saved);
  }

  @Test
  void theStockClientConnectsWithItsCertificate()
      throws IOException, InterruptedException, KeeperException {
    assertThat(identities()).contains("CN=client");
  }

  @Test
  void curatorWritesAndReads() throws Exception {
    try (CuratorFramework curator =
        CuratorFrameworkFactory.newClient(server.address(), new RetryOneTime(1))) {
      curator.start();
      curator.create().forPath("/attested", new byte[] {7});
      assertThat(curator.getData().forPath("/attested")).containsExactly(7);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "measurements, 1111111111111111111111111111111111111111111111111111111111111111",
    "deployment, 1111111111111111111111111111111111111111111111111111111111111111",
    "insecurePlatform, false",
    "measurements, ''",
    "deploymentId, misspelt"
  })
  void theStockClientStaysAwayFromAServerThatItWouldOtherwiseTrust(String setting, String value)
      throws IOException, InterruptedException, KeeperException {
    System.setProperty("securekeeper.client." + setting, value);
    assertThatThrownBy(this::identities)
        .isInstanceOf(KeeperException.ConnectionLossException.class);
    System.clearProperty(SUPPLIER);
    assertThat(identities()).contains("CN=client");
  }

  @Test
  void theStockClientStillChecksTheOwnersCa() {
    System.setProperty(
        "zookeeper.ssl.trustStore.location", folder.resolve("other-ca.pem").toString());
    assertThatThrownBy(this::identities)
        .isInstanceOf(KeeperException.ConnectionLossException.class);
  }

  @Test
  void theJvmsPublicCasNeverStandInForTheOwners() {
    System.clearProperty("zookeeper.ssl.trustStore.location");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new AttestedSslContext().get())
        .withMessageContaining("zookeeper.ssl.trustStore.location");
  }

  private List<String> identities() throws IOException, InterruptedException, KeeperException {
    try (ZooKeeper client = new ZooKeeper(server.address(), 30_000, event -> {})) {
      client.exists("/", false);
      return client.whoAmI().stream().map(info -> info.getUser()).toList();
    }
  }

  private Path writeKeyStore(String name, Holder holder) throws IOException {
    return Files.writeString(
        folder.resolve(name),
        TestCertificates.pem("PRIVATE KEY", holder.keys().getPrivate().getEncoded())
            + TestCertificates.pem(holder));
  }
}
