package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.securekeeper.attest.FakeService.API;
import static org.securekeeper.attest.Refusals.assertRefused;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.attest.AttestationException.Reason;

@Timeout(60)
final class CollateralSourceTest {
  private static final String TCB = API + "tcb?fmspc=" + TestPki.FMSPC;

  @TempDir private Path folder;
  private TestPki pki = new TestPki();
  private FakeService service;

  @BeforeEach
  void startService() throws IOException {
    service = new FakeService();
    service.serve(pki.snapshot(), TestPki.FMSPC, "processor");
  }

  @AfterEach
  void stopService() {
    service.close();
  }

  @Test
  void noSourceSaysThatCollateralMustBeConfigured() {
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, () -> verify(CollateralSource.none()))
        .hasMessageContaining("collateral must be configured");
  }

  @Test
  void aFileIsReadAnewForEachQuote() throws IOException, AttestationException {
    Path file = Files.writeString(folder.resolve("collateral.json"), pki.snapshot().toJson());
    CollateralSource source = CollateralSource.file(file);
    verify(source);
    pki.revokePlatform();
    Files.writeString(file, pki.snapshot().toJson());
    assertRefused(Reason.CERTIFICATE_REVOKED, () -> verify(source));
  }

  @Test
  void aMissingOrHugeFileIsRefusedByName() throws IOException {
    Path file = folder.resolve("collateral.json");
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, () -> verify(CollateralSource.file(file)))
        .hasMessageContaining(file.toString());
    Files.write(file, new byte[Collateral.MAX_SIZE + 1]);
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, () -> verify(CollateralSource.file(file)))
        .hasMessageContaining(file.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{}", "{", "{\"root_ca_crl\":\"xy\"}"})
  void otherTextIsNoCollateralFile(String text) {
    assertRefused(Reason.MALFORMED_COLLATERAL, () -> Collateral.fromJson(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/", "/sgx/certification/v4", API})
  void aPccsIsFoundWithOrWithoutTheApiPath(String path) throws AttestationException {
    verify(CollateralSource.service(service.address(path)));
  }

  @Test
  void theEarlyUpdateIsAskedOfBothSignedDocuments() throws AttestationException {
    service.routes.put(TCB + "&update=early", service.routes.remove(TCB));
    service.routes.put(
        API + "qe/identity?update=early", service.routes.remove(API + "qe/identity"));
    verify(CollateralSource.service(service.address("/?update=early")));
  }

  @Test
  void intelsServiceLeavesTheRootListToTheAddressInThePinnedRoot()
      throws IOException, AttestationException {
    GeneralName address =
        new GeneralName(
            GeneralName.uniformResourceIdentifier, service.address("/root.der").toString());
    DistributionPoint[] points = {
      new DistributionPoint(new DistributionPointName(new GeneralNames(address)), null, null)
    };
    Extension extension =
        Extension.create(Extension.cRLDistributionPoints, false, new CRLDistPoint(points));
    pki =
        new TestPki(
            TestCertificates.root("Test SGX Root CA", extension), "Test SGX PCK Platform CA");
    service.serve(pki.snapshot(), TestPki.FMSPC, "platform");
    service.routes.remove(API + "rootcacrl");
    service.routes.put("/root.der", FakeService.body(pki.snapshot().rootCrl()));
    verifyByService();
  }

  @Test
  void theAddressOfIntelsRootListIsReadFromItsRoot() {
    assertThat(new PinnedRoot(PinnedRoot.intel()).crlAddress()).hasPath("/IntelSGXRootCA.der");
  }

  @Test
  void aSignedDocumentIsTakenExactlyAsWritten() throws AttestationException {
    String json = pki.tcbInfo.put("note", "é } \" {").toPrettyString();
    service.routes.put(
        TCB, FakeService.document("tcbInfo", "TCB-Info-Issuer-Chain", pki.sign(json)));
    verifyByService();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        TCB,
        API + "qe/identity",
        API + "pckcrl?ca=processor&encoding=der",
        API + "rootcacrl"
      })
  void aFailedRequestIsNamed(String path) {
    service.routes.remove(path);
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, this::verifyByService)
        .hasMessageContainingAll(path, "404");
  }

  @Test
  void aReplyWithoutItsChainOrThatIsNotJsonIsMalformed() {
    service.routes.put(TCB, FakeService.document("tcbInfo", "Other", pki.snapshot().tcbInfo()));
    assertRefused(Reason.MALFORMED_COLLATERAL, this::verifyByService)
        .hasMessageContaining("TCB-Info-Issuer-Chain");
    service.routes.put(TCB, FakeService.body("<html>\n".getBytes(US_ASCII)));
    assertRefused(Reason.MALFORMED_COLLATERAL, this::verifyByService);
  }

  @Test
  void aRedirectIsNotFollowed() {
    service.routes.put("/moved", service.routes.get(TCB));
    service.routes.put(
        TCB,
        exchange -> {
          exchange.getResponseHeaders().add("Location", service.address("/moved").toString());
          exchange.sendResponseHeaders(302, -1);
        });
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, this::verifyByService)
        .hasMessageContaining("HTTP status 302");
  }

  @Test
  void anEndlessReplyIsCutOff() {
    service.routes.put(
        TCB,
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          while (true) {
            exchange.getResponseBody().write(new byte[8192]);
          }
        });
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, this::verifyByService)
        .hasMessageContaining("more than 1048576 bytes");
  }

  @Test
  void aReplyThatStallsAfterItsHeadersTimesOut() {
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> done = new CompletableFuture<>();
    service.routes.put(
        TCB,
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().flush();
          stalled.complete(null);
          done.join();
        });
    var impatient = new CollateralService(service.address(""), Duration.ofMillis(300));
    try {
      // On a busy machine, the time can run out before the headers are sent.
      while (!stalled.isDone()) {
        assertRefused(
                Reason.COLLATERAL_UNAVAILABLE,
                () -> impatient.fetch(TestPki.FMSPC, "processor", null))
            .hasMessageContaining("300 ms");
      }
    } finally {
      done.complete(null);
    }
  }

  @Test
  void aDroppedConnectionIsReported() {
    service.routes.put(TCB, exchange -> {});
    assertRefused(Reason.COLLATERAL_UNAVAILABLE, this::verifyByService).hasMessageContaining(TCB);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pccs",
        "file:///collateral",
        "ftp://127.0.0.1",
        "http://u:p@127.0.0.1",
        "http://127.0.0.1/?a=b",
        "http://127.0.0.1:65536"
      })
  void anUnusableAddressIsRefusedAtOnce(String address) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CollateralSource.service(URI.create(address)));
  }

  private void verifyByService() throws AttestationException {
    verify(CollateralSource.service(service.address("")));
  }

  private void verify(CollateralSource source) throws AttestationException {
    byte[] quote = pki.quote(Scenario.MEASUREMENT, Scenario.REPORT_DATA, false);
    assertThat(
            new EvidenceVerifier(Scenario.POLICY, source, Clock.systemUTC(), pki.root())
                .verify(quote, Scenario.CLAIMS)
                .tcb())
        .isEqualTo(TcbStatus.UP_TO_DATE);
  }
}
