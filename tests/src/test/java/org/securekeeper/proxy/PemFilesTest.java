package org.securekeeper.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.cli.internal.ClientTls;
import org.securekeeper.cli.internal.RenewedTls;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;

/** The PEM files of `shell` and `proxy`, as users have them. */
class PemFilesTest {
  @TempDir Path folder;
  private Pki root;
  private Path certificate;
  private Path key;
  private Properties settings;

  @BeforeEach
  void trustTwoCas() throws Exception {
    root = Pki.root("CN=root", Terms.CA);
    String both = Pki.root("CN=other", Terms.CA).certificatesPem() + root.certificatesPem();
    certificate = folder.resolve("cert.pem");
    key = folder.resolve("key.pem");
    Path cas = Files.writeString(folder.resolve("ca.pem"), both);
    settings = ClientTls.settingsFor(certificate, key, cas);
  }

  /** What a server sees of the client, in a handshake that both sides accept. */
  private List<Certificate> presented() throws Exception {
    Path trusted = root.writeTo(folder.resolve("root")).resolve("cert.pem");
    SSLContext server =
        root.issue("CN=server", Terms.SERVER)
            .credentials(folder.resolve("server"), trusted)
            .sslContext(true);
    SSLContext client = new ClientTls(settings).context();
    try (ServerSocket listener = Ports.bind(0);
        Socket near = client.getSocketFactory().createSocket("127.0.0.1", listener.getLocalPort());
        var far =
            (SSLSocket) server.getSocketFactory().createSocket(listener.accept(), null, true)) {
      far.setNeedClientAuth(true);
      var seen = new FutureTask<>(() -> List.of(far.getSession().getPeerCertificates()));
      new Thread(seen).start();
      ((SSLSocket) near).startHandshake();
      return seen.get();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "secp256r1, PRIVATE KEY",
    "secp384r1, EC PRIVATE KEY",
    "RSA-2048, PRIVATE KEY",
    "RSA-2048, RSA PRIVATE KEY"
  })
  void eachFormOfKeyWorksWithItsChain(String type, String label) throws Exception {
    Pki client = root.issue("CN=team", Terms.CA).issue("CN=a", Terms.CLIENT.key(type));
    client.writeTo(folder);
    if (!label.equals("PRIVATE KEY")) {
      Path converted = folder.resolve("traditional.pem");
      Product.run(Product.process("openssl", "pkey", "-traditional", "-in", key, "-out", converted))
          .ok();
      Files.writeString(key, Files.readString(converted));
    }
    assertThat(key).content().startsWith("-----BEGIN " + label);
    assertThat(presented()).isEqualTo(client.chain());
  }

  @Test
  void oneFileMayHoldTheKeyAndTheChainInAnyOrder() throws Exception {
    Pki client = root.issue("CN=team", Terms.CA).issue("CN=a", Terms.CLIENT);
    client.writeTo(folder);
    var backwards = new ArrayList<>(client.chain());
    Collections.reverse(backwards);
    String all = new Pki(null, backwards).certificatesPem() + Files.readString(key);
    Files.writeString(certificate, "\uFEFFsubject=CN = a\r\n" + all.replace("\n", "\r\n"));
    settings = ClientTls.settingsFor(certificate, certificate, folder.resolve("ca.pem"));
    assertThat(presented()).isEqualTo(client.chain());
  }

  private void assertRefused(String why) {
    assertThatThrownBy(() -> new ClientTls(settings).context()).hasMessageContaining(why);
  }

  @Test
  void filesThatCannotWorkAreRefusedWithTheCause() throws Exception {
    root.issue("CN=a", Terms.CLIENT.days(-3, -2)).writeTo(folder);
    assertRefused(certificate + " expired at");
    for (String type : List.of("secp256r1", "secp384r1", "RSA-2048")) {
      Files.writeString(certificate, root.issue("CN=b", Terms.CLIENT.key(type)).certificatesPem());
      assertRefused("No certificate in " + certificate + " is for the key in " + key);
    }
    root.issue("CN=a", Terms.CLIENT.key("Ed25519")).writeTo(folder);
    assertRefused("Ed25519");
  }

  @Test
  void anIncompleteWishToAttestIsAnError() throws Exception {
    root.issue("CN=a", Terms.CLIENT).writeTo(folder);
    String supplier = "zookeeper.ssl.context.supplier.class";
    settings.setProperty(supplier, "com.example.Own");
    assertRefused("cannot be com.example.Own");
    settings.setProperty(supplier, "org.securekeeper.client.AttestedSslContext");
    assertRefused("list the approved measurements");
    settings.remove(supplier);
    settings.setProperty("securekeeper.client.measurement", "11".repeat(32));
    assertRefused("no such setting");
  }

  @Test
  void noRenewalTurnsAttestationOff() throws Exception {
    root.issue("CN=a", Terms.CLIENT).writeTo(folder);
    settings.setProperty("securekeeper.client.measurements", "11".repeat(32));
    RenewedTls tls = new RenewedTls(() -> new ClientTls((Properties) settings.clone()));
    SSLContext first = tls.get();
    settings.remove("securekeeper.client.measurements");
    assertThat(tls.get()).isSameAs(first);
    settings.setProperty("securekeeper.client.measurements", "22".repeat(32));
    assertThat(tls.get()).isNotSameAs(first);
  }
}
