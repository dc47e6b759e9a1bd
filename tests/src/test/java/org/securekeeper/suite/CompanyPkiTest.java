package org.securekeeper.suite;

import static org.apache.zookeeper.ZooDefs.OpCode.exists;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ExistsRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Calls;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.Pem;

/** A company whose CA and other client is OpenSSL. */
class CompanyPkiTest {
  private static final String NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
  private static final String CA = "basicConstraints=critical,CA:true\n";

  @TempDir static Path folder;
  static Ensemble ensemble;
  static Calls calls;

  @TempDir Path files;

  @BeforeAll
  static void start() throws Exception {
    ensemble = new Ensemble(folder, 1, Options.of());
    calls = new Calls(ensemble, folder);
  }

  @AfterAll
  static void stop() {
    ensemble.close();
  }

  private Product.Result shell(String script) throws Exception {
    return Product.run(Product.process("sh", "-ec", script).directory(files.toFile()));
  }

  /** Says ruok with the given flags of s_client. */
  private Product.Result openssl(Path client, Path ca, String flags) throws Exception {
    return shell(
        "printf ruok | openssl s_client -quiet -verify_return_error -x509_strict -verify_ip 127.0.0.1 -connect %s -CAfile %s -cert %s/cert.pem -key %3$s/key.pem %s"
            .formatted(ensemble.address(1), ca, client, flags));
  }

  private void sign(String request, String by, String out, String extensions, String flags)
      throws Exception {
    Files.writeString(files.resolve("extensions"), extensions);
    shell(
            "openssl x509 -req -in %s -CA %s.pem -CAkey %2$s.key -days 90 -extfile extensions -out %s %s"
                .formatted(request, by, out, flags))
        .ok();
  }

  private Product.Result adopt(String... more) throws Exception {
    Object[] words = {
      "server-ca",
      "import",
      files.resolve("root.pem"),
      files.resolve("signed.pem"),
      files.resolve("issuing.pem")
    };
    return ensemble.asOwner(Stream.concat(Stream.of(words), Stream.of(more)).toArray());
  }

  private void assertTrusted(Path ca) throws Exception {
    Path client = Files.createTempDirectory(files, "client");
    Files.copy(ca, client.resolve("ca.pem"));
    for (String name : List.of("cert.pem", "key.pem")) {
      Files.copy(folder.resolve("client").resolve(name), client.resolve(name));
    }
    calls.session(new Credentials(client)).close();
    for (String version : List.of("-tls1_2", "-tls1_3")) {
      assertThat(openssl(client, ca, version).output()).contains("imok");
    }
  }

  @Test
  void theServerCaGoesUnderTheCompanysRootAndOldClientsGoOn() throws Exception {
    String signs = CA + "keyUsage=critical,keyCertSign\n";
    shell(
            "openssl req -x509 %s -keyout root.key -out root.pem -subj /CN=Root -days 90 -addext keyUsage=keyCertSign"
                .formatted(NEW_KEY))
        .ok();
    shell(
            "openssl req %s -keyout issuing.key -out issuing.csr -subj /CN=Issuing"
                .formatted(NEW_KEY))
        .ok();
    sign("issuing.csr", "root", "issuing.pem", signs, "");
    ensemble.asOwner("server-ca", "request", "--out", files.resolve("ca.csr")).ok();
    assertThat(shell("openssl req -verify -text -noout -in ca.csr").ok())
        .contains("verify OK", "CA:TRUE, pathlen:0");

    sign("ca.csr", "issuing", "signed.pem", "basicConstraints=CA:false\n", "");
    assertThat(adopt().failed()).contains("is not that of a CA");
    sign(
        "ca.csr",
        "issuing",
        "signed.pem",
        signs + "nameConstraints=critical,permitted;DNS:corp.example\n",
        "");
    assertThat(adopt().failed()).contains("would refuse the replica named", "name constraints");
    assertThat(ensemble.asOwner("server-ca", "import", files.resolve("signed.pem")).failed())
        .contains("its issuer CN=Issuing");
    assertThat(ensemble.asOwner("server-ca", "import", files.resolve("root.pem")).failed())
        .contains("No certificate there is for");

    Path own = ensemble.owner().resolve("server-ca.pem");
    Path before = Files.copy(own, files.resolve("before.pem"));
    sign(
        "ca.csr",
        "issuing",
        "signed.pem",
        signs + "nameConstraints=critical,permitted;DNS:localhost\n",
        "");
    assertThat(adopt().ok()).contains("clients can trust CN=Root", "also trusts whoever else");
    assertThat(ensemble.asOwner("provision").ok()).doesNotContain("warning");
    assertTrusted(files.resolve("root.pem"));
    assertTrusted(before);

    sign("ca.csr", "issuing", "signed.pem", signs, "-subj /O=Corp/CN=ZooKeeper -days 9");
    assertThat(adopt().failed()).contains("--rename");
    assertThat(adopt("--rename").ok()).contains("need a new copy");
    assertThat(ensemble.asOwner("provision").ok())
        .contains("warning: The server CA's chain is valid until");
    assertTrusted(files.resolve("root.pem"));
    assertTrusted(own);

    ensemble.asOwner("server-ca", "remove").ok();
    ensemble.asOwner("provision").ok();
    assertThat(openssl(folder.resolve("client"), files.resolve("root.pem"), "").output())
        .contains("unable to get local issuer")
        .doesNotContain("imok");
  }

  @Test
  void aClientGetsTheSubjectAndNamesThatTheOwnerGives() throws Exception {
    String subject = "CN=Doe\\, Ann,OU=Data,O=Société";
    Path out = files.resolve("ann");
    ensemble
        .asOwner(
            "client",
            "add",
            "ann",
            "--out",
            out,
            "--subject",
            subject,
            "--san",
            "DNS:a.example",
            "--san",
            "ip:::1",
            "--san",
            "URI:spiffe://corp/ann",
            "--san",
            "email:ann@corp.example")
        .ok();
    assertThat(Pem.leaf(out.resolve("cert.pem")).getSubjectAlternativeNames())
        .extracting(name -> name.get(1).toString())
        .containsExactly("a.example", "0:0:0:0:0:0:0:1", "spiffe://corp/ann", "ann@corp.example");
    try (ZooKeeper ann = new Credentials(out).connect(ensemble.connectString())) {
      assertThat(ann.whoAmI()).anyMatch(id -> id.getUser().equals(subject));
    }
    for (String wrong :
        List.of(
            "--subject=/O=x/CN=y",
            "--subject=",
            "--san=a.example",
            "--san=IP:a.example",
            "--san=DNS:a,DNS:b")) {
      assertThat(
              ensemble.asOwner("client", "add", "x", "--out", files.resolve("x"), wrong).failed())
          .containsAnyOf("is not", "cannot be empty");
    }
    assertThat(files.resolve("x")).doesNotExist();
  }

  @Test
  void aClientKeepsItsKeyAndSendsACsrWhoseWishForPowerIsIgnored() throws Exception {
    shell(
            "openssl req -newkey rsa-pss -nodes -keyout key.pem -out own.csr -subj /O=Corp/CN=own -addext subjectAltName=DNS:own.example -addext basicConstraints=CA:true")
        .ok();
    Path out = files.resolve("own");
    assertThat(
            ensemble
                .asOwner("client", "add", "own", "--out", out, "--csr", files.resolve("own.csr"))
                .ok())
        .contains("Its subject is CN=own,O=Corp", "DNS:own.example");
    assertThat(out.toFile().list()).containsExactlyInAnyOrder("ca.pem", "cert.pem");
    Files.copy(files.resolve("key.pem"), out.resolve("key.pem"));
    assertThat(Pem.leaf(out.resolve("cert.pem")).getBasicConstraints()).isNegative();
    for (String version : List.of("-tls1_2", "-tls1_3")) {
      assertThat(openssl(out, out.resolve("ca.pem"), version).output()).contains("imok");
    }
    ensemble.asOwner("client", "revoke", "own").ok();
    ensemble.asOwner("provision").ok();
    for (String version : List.of("-tls1_2", "-tls1_3")) {
      assertThat(openssl(out, out.resolve("ca.pem"), version).output())
          .contains("alert certificate revoked");
    }

    shell("openssl req -newkey ed25519 -nodes -keyout ed.key -out ed.csr -subj /CN=ed").ok();
    shell("openssl req -in own.csr -outform DER | LC_ALL=C sed s/Corp/Evil/ >forged.csr").ok();
    assertThat(Stream.of("own.csr", "ed.csr", "forged.csr", "key.pem").map(this::refusalOf))
        .satisfiesExactly(
            said -> assertThat(said).contains("That key is revoked"),
            said -> assertThat(said).contains("has a key of Ed25519"),
            said -> assertThat(said).contains("is not signed by the key"),
            said -> assertThat(said).contains("is not one whole CSR"));
  }

  private String refusalOf(String csr) {
    try {
      return ensemble
          .asOwner("client", "add", "x", "--out", files.resolve("x"), "--csr", files.resolve(csr))
          .failed();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private RawClient session(String protocol) throws Exception {
    Path client = Files.createTempDirectory(files, "client").resolve("new");
    ensemble.asOwner("client", "add", "updater", "--out", client).ok();
    RawClient raw =
        new RawClient(new Credentials(client).sslContext(true), ensemble.port(), protocol);
    raw.connect(0, new byte[16]);
    return raw;
  }

  @Test
  void aKeyUpdateKeepsTheConnectionAndARenegotiationEndsIt() throws Exception {
    try (RawClient client = session("TLSv1.3")) {
      for (int updates = 0; updates < 4; updates++) {
        for (int i = 0; i < updates; i++) {
          client.socket.startHandshake();
        }
        assertThat(client.call(exists, new ExistsRequest("/", false))).isZero();
      }
    }
    try (RawClient client = session("TLSv1.2")) {
      assertThatThrownBy(
              () -> {
                client.socket.startHandshake();
                client.word("more");
              })
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no_renegotiation");
    }
  }
}
