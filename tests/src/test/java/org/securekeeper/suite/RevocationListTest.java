package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import com.sun.net.httpserver.HttpServer;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Calls;
import org.securekeeper.kit.Crls;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.Pem;

/** CRLs, and revoked intermediates. */
class RevocationListTest {
  private static final String REVOKED = "certificate_revoked";

  @TempDir static Path folder;
  static Pki root;
  static Ensemble ensemble;
  static Calls calls;

  @TempDir Path files;

  @BeforeAll
  static void start() throws Exception {
    root = Pki.root("CN=root", Terms.CA);
    Ensemble.initOwner(folder, root);
    ensemble = new Ensemble(folder, 1, Options.of());
    calls = new Calls(ensemble, folder);
  }

  @AfterEach
  void forgetTheCrls() throws Exception {
    for (String line : ensemble.asOwner("crl", "list").ok().lines().toList()) {
      if (line.startsWith("/") || line.startsWith("http")) {
        ensemble.asOwner("crl", "remove", line).ok();
      }
    }
  }

  @AfterAll
  static void stop() {
    ensemble.close();
  }

  private Path alone(Pki ca) throws Exception {
    return Files.write(Files.createTempFile(files, "ca", ".der"), ca.chain().get(0).getEncoded());
  }

  private Product.Result add(byte[] content) throws Exception {
    return ensemble.asOwner("crl", "add", Files.write(files.resolve("list.crl"), content));
  }

  @Test
  void aWatchFollowsAUrlAndAnOldListOrAFailureUndoesNothing() throws Exception {
    Pki gone = root.issue("CN=gone", Terms.CLIENT);
    byte[] first = Crls.of(root, 2).der();
    AtomicReference<byte[]> served = new AtomicReference<>(first);
    HttpServer web =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext(
        "/",
        exchange -> {
          byte[] body = served.get();
          exchange.sendResponseHeaders(body.length == 0 ? 503 : 200, 0);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    web.start();
    String url = "http://127.0.0.1:" + web.getAddress().getPort() + "/root.crl";
    assertThat(ensemble.asOwner("crl", "add", url).ok()).contains("0 revoked as of", "by CN=root");
    Path log = files.resolve("watch.log");
    Process watch =
        Product.start(
            Product.command(
                "provision",
                "--owner",
                ensemble.owner(),
                "--watch",
                "--interval",
                1,
                "--crl-interval",
                1),
            log);
    try (RawClient open = calls.session(calls.credentials(gone))) {
      served.set(Crls.of(root, 1).revoking(gone).der());
      assertThat(open.receive()).isNull();
      Crls ofCasOnly = Crls.of(root, 0);
      ofCasOnly
          .builder()
          .addExtension(
              Extension.issuingDistributionPoint,
              true,
              new IssuingDistributionPoint(null, false, true, null, false, false));
      served.set(ofCasOnly.der());
      await().until(() -> ensemble.asOwner("crl", "list").ok().lines().count() == 3);
      served.set("0\u0080".repeat(100_000).getBytes(ISO_8859_1)); // nested deeper than any stack
      await().until(() -> Product.read(log).contains("or a damaged one"));
      served.set(first);
      await().until(() -> Product.read(log).contains("is older than the one that it had"));
      served.set(new byte[0]);
      await().until(() -> Product.read(log).contains("the answer has the status 503"));
      assertThat(watch.isAlive()).isTrue();
    } finally {
      Product.stop(watch.toHandle());
      web.stop(0);
    }
    assertThat(ensemble.asOwner("provision").failed())
        .contains("A CRL stays as it was last read. Cannot fetch " + url, "is in force");
    calls.assertRefused(gone, REVOKED);
    calls.assertAccepted(root.issue("CN=gone", Terms.CLIENT));
  }

  @Test
  void aFileHasTheListsOfSeveralCasAndEachSpeaksOnlyForItsOwn() throws Exception {
    Pki sound = root.issue("CN=sound", Terms.CA);
    Pki stolen = root.issue("CN=stolen", Terms.CA);
    Pki held = sound.issue("CN=held", Terms.CLIENT);
    Pki other = sound.issue("CN=other", Terms.CLIENT);
    String pem =
        new String(
                Pem.encode("X509 CRL", Crls.of(root, 2).revoking(stolen).revoking(other).der()),
                US_ASCII)
            + new String(Pem.encode("X509 CRL", Crls.of(sound, 2).revoking(held).der()), US_ASCII);
    Path file = Files.writeString(files.resolve("all.pem"), pem.replace("\n", "\r\n"), UTF_16);
    assertThat(ensemble.asOwner("crl", "add", file).failed()).contains("CN=sound", "--issuer");
    assertThat(ensemble.asOwner("crl", "add", file, "--issuer", alone(sound)).ok())
        .contains("A host that keeps an older bundle");
    Pki deeper = stolen.issue("CN=below the stolen", Terms.CA);
    ensemble
        .asOwner("client-ca", "add", deeper.writeTo(files).resolve("cert.pem"))
        .ok(); // the chain
    ensemble.asOwner("provision").ok();
    calls.assertRefused(held, REVOKED);
    calls.assertRefused(stolen.issue("CN=anyone", Terms.CLIENT), REVOKED);
    calls.assertRefused(deeper.issue("CN=anyone", Terms.CLIENT), REVOKED);
    calls.assertAccepted(other);

    Files.write(
        file, Crls.of(sound, 1).der()); // the hold is lifted, and the root's list is missing
    ensemble.asOwner("provision").ok();
    calls.assertAccepted(held);
    calls.assertRefused(stolen.issue("CN=anyone", Terms.CLIENT), REVOKED);
  }

  @Test
  void anIntermediateIsRevokedByItsFile() throws Exception {
    Pki stolen = root.issue("CN=leaked", Terms.CA);
    Pki deeper = stolen.issue("CN=deeper", Terms.CA);
    Pki client = stolen.issue("CN=anyone", Terms.CLIENT);
    assertThat(
            ensemble
                .asOwner("client-ca", "revoke", stolen.writeTo(files).resolve("cert.pem"))
                .failed())
        .contains("holds 2 certificates");
    assertThat(ensemble.asOwner("client-ca", "revoke", alone(root)).failed())
        .contains("No valid client CA would be left");
    ensemble.asOwner("client-ca", "add", alone(deeper)).ok();
    try (RawClient open = calls.session(calls.credentials(client))) {
      ensemble.asOwner("client-ca", "revoke", alone(stolen)).ok();
      ensemble.asOwner("provision").ok();
      assertThat(open.receive()).isNull();
    }
    calls.assertRefused(client, REVOKED);
    calls.assertRefused(deeper.issue("CN=anyone", Terms.CLIENT), REVOKED);
  }

  @Test
  void aListThatCannotBeReliedOnIsRefusedWithItsCause() throws Exception {
    Crls delta = Crls.of(root, 1);
    delta.builder().addExtension(Extension.deltaCRLIndicator, true, new CRLNumber(BigInteger.ONE));
    Crls huge = Crls.of(root, 1);
    for (int serial = 0; serial <= 100_000; serial++) {
      huge.revoking(BigInteger.valueOf(serial));
    }
    byte[] good = Crls.of(root, 1).der();
    assertThat(add(delta.der()).failed()).contains("has a delta CRL");
    assertThat(add(Crls.of(Pki.root("CN=root", Terms.CA), 1).der()).failed())
        .contains("no known CA");
    assertThat(add(huge.der()).failed()).contains("more than 100,000 certificates");
    assertThat(add(new byte[17 << 20]).failed()).contains("more than 16 MiB");
    assertThat(add(Arrays.copyOf(good, good.length - 1)).failed()).contains("damaged");
    assertThat(add(root.certificatesPem().getBytes(US_ASCII)).failed()).contains("holds no CRL");
    for (String url : List.of("ldap://127.0.0.1/crl", "http://ann:secret@127.0.0.1/crl")) {
      assertThat(ensemble.asOwner("crl", "add", url).failed())
          .contains("A URL must")
          .doesNotContain("secret");
    }
    assertThat(ensemble.asOwner("crl", "list").ok()).isEmpty();

    assertThat(add(Crls.of(root, 30).der()).ok()).contains("was due to be replaced");
    assertThat(ensemble.asOwner("provision").failed())
        .contains("was due to be replaced", "is in force");
  }
}
