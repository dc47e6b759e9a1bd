package org.securekeeper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.AttestationException.Reason;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Role;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TestCertificates;
import org.securekeeper.attest.TestCertificates.Holder;
import org.securekeeper.attest.TestPki;
import org.securekeeper.attest.TrustPolicy;

/** Handshakes with a JSSE server on loopback whose certificate carries a quote of a test PKI. */
@Timeout(60)
final class AttestingTrustManagerTest {
  private static final char[] NO_PASSWORD = {};

  private final Owner owner = new Owner();
  private final TestPki pki = new TestPki();
  private final KeyPair keys = TestCertificates.keyPair();
  private byte @Nullable [] deployment = HexFormat.of().parseHex(Owner.DEPLOYMENT);
  private String protocol = "TLSv1.3";

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void connectsToAnAttestedEntryEnclave(String version)
      throws IOException, GeneralSecurityException {
    protocol = version;
    connect(owner.server(Owner.HOST, keys, good()));
  }

  @Test
  void refusesGoodEvidenceUnderAnotherOwnersCa() {
    assertThatThrownBy(() -> connect(new Owner().server(Owner.HOST, keys, good())))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("PKIX");
  }

  @Test
  void refusesGoodEvidenceForAnotherHost() {
    assertThatThrownBy(() -> connect(owner.server("127.0.0.2", keys, good())))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("No subject alternative names matching");
  }

  @Test
  void refusesACertificateWithoutEvidence() {
    assertHandshakeFails(Reason.NO_EVIDENCE, () -> connect(owner.server(Owner.HOST, keys, null)));
  }

  @Test
  void refusesAMalformedExtension() {
    assertHandshakeFails(
        Reason.MALFORMED_EVIDENCE, () -> connect(owner.server(Owner.HOST, keys, new byte[9])));
  }

  @Test
  void refusesEvidenceCopiedToAnotherKey() {
    assertHandshakeFails(
        Reason.TLS_KEY,
        () -> connect(owner.server(Owner.HOST, TestCertificates.keyPair(), good())));
  }

  @Test
  void refusesACounterEnclave() {
    assertHandshakeFails(
        Reason.ROLE,
        () -> connect(owner.server(Owner.HOST, keys, raTls(Role.COUNTER, Owner.DEPLOYMENT))));
  }

  @Test
  void refusesARevokedPlatform() {
    pki.revokePlatform();
    assertHandshakeFails(
        Reason.CERTIFICATE_REVOKED, () -> connect(owner.server(Owner.HOST, keys, good())));
  }

  @Test
  void refusesAnotherDeploymentOnlyIfOneIsExpected() throws IOException, GeneralSecurityException {
    Holder server = owner.server(Owner.HOST, keys, raTls(Role.ENTRY, "00".repeat(32)));
    assertHandshakeFails(Reason.DEPLOYMENT, () -> connect(server));
    deployment = null;
    connect(server);
  }

  @Test
  void attestsEvenWithoutAConnectionAndTrustsNoClient()
      throws IOException, GeneralSecurityException {
    X509Certificate[] plain = {owner.server(Owner.HOST, keys, null).certificate()};
    X509Certificate[] attested = {owner.server(Owner.HOST, keys, good()).certificate()};
    AttestingTrustManager trust = trustManager();
    assertThatThrownBy(() -> trust.checkServerTrusted(plain, "ECDHE_ECDSA"))
        .hasCauseInstanceOf(AttestationException.class);
    assertThatThrownBy(() -> trust.checkClientTrusted(attested, "EC"))
        .isInstanceOf(CertificateException.class);
  }

  private static void assertHandshakeFails(Reason reason, ThrowingCallable handshake) {
    assertThatThrownBy(handshake)
        .isInstanceOf(SSLHandshakeException.class)
        .rootCause()
        .isInstanceOfSatisfying(
            AttestationException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  private byte[] good() {
    return raTls(Role.ENTRY, Owner.DEPLOYMENT);
  }

  private byte[] raTls(Role role, String claimedDeployment) {
    byte[] claims = Owner.claims(role, claimedDeployment, keys);
    return RaTls.encode(
        pki.quote(HexFormat.of().parseHex(Owner.MEASUREMENT), Claims.reportData(claims), false),
        claims);
  }

  private void connect(Holder server) throws IOException, GeneralSecurityException {
    SSLContext client = SSLContext.getInstance("TLS");
    client.init(null, new TrustManager[] {trustManager()}, null);
    try (ServerSocket listener =
            serverContext(server)
                .getServerSocketFactory()
                .createServerSocket(0, 1, InetAddress.getByName(Owner.HOST));
        SSLSocket socket =
            (SSLSocket)
                client.getSocketFactory().createSocket(Owner.HOST, listener.getLocalPort())) {
      CompletableFuture.runAsync(() -> greet(listener));
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      parameters.setProtocols(new String[] {protocol});
      socket.setSSLParameters(parameters);
      socket.setSoTimeout(30_000);
      assertThat(socket.getInputStream().read()).isEqualTo('!');
    }
  }

  private static void greet(ServerSocket listener) {
    try (Socket socket = listener.accept()) {
      socket.getOutputStream().write('!');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private AttestingTrustManager trustManager() throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    store.setCertificateEntry("ca", owner.ca.certificate());
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    TrustPolicy policy =
        new TrustPolicy(Set.of(Owner.MEASUREMENT), false, Set.of(TcbStatus.UP_TO_DATE));
    return new AttestingTrustManager(
        (X509ExtendedTrustManager) factory.getTrustManagers()[0],
        new EvidenceVerifier(policy, pki.collateral(), Clock.systemUTC(), pki.root()),
        deployment);
  }

  private static SSLContext serverContext(Holder server)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "server",
        server.keys().getPrivate(),
        NO_PASSWORD,
        new Certificate[] {server.certificate()});
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, NO_PASSWORD);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(factory.getKeyManagers(), null, null);
    return context;
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
