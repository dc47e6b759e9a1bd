package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.securekeeper.protocol.internal.EnclaveKind.COUNTER;
import static org.securekeeper.protocol.internal.EnclaveKind.ENTRY;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.GetDataRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.Platform;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TestPki;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Forgeries;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Bundle;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Link;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Request;

/** Each thing that the owner or an enclave must refuse, against one real replica. */
class ProvisioningTest {
  @TempDir static Path folder;
  static Ensemble ours;
  static Address address;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder, 1, Options.of());
    address = Address.parse(ours.address(1));
    try (ZooKeeper zk = ours.connect()) {
      zk.create("/kept", new byte[] {7}, OPEN_ACL_UNSAFE, PERSISTENT);
    }
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  private static void assertServes() throws Exception {
    try (RawClient client = ours.raw()) {
      assertThat(client.call(OpCode.getData, new GetDataRequest("/kept", false))).isZero();
    }
  }

  private interface Forgery {
    byte[] deliver(OwnerState state, Secrets secrets, Claims claims) throws Exception;
  }

  private static Bundle bundle(OwnerState state, Secrets secrets, Claims claims)
      throws IOException {
    return new Bundle(state, secrets, claims, new byte[0], Instant.now())
        .withServer(state, state.serverCa().certificate());
  }

  /** Answers a real challenge with a bundle of the test's making. */
  private static void assertRefused(String reason, Forgery forgery) throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    try (OwnerFolder owner = OwnerFolder.open(ours.owner());
        Link link = new Link(address)) {
      OwnerState state = owner.state().withNextSerial();
      Secrets secrets = owner.secrets(null);
      PerKind<Offer> offers = link.challenge(state.deployment(), Crypto.random(32));
      byte[] counter = bundle(state, secrets, claims(offers, COUNTER)).sign().encode();
      byte[] entry = forgery.deliver(state, secrets, claims(offers, ENTRY));
      assertThatThrownBy(() -> link.install(PerKind.of(Map.of(ENTRY, entry, COUNTER, counter))))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining(reason);
    }
    assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(serial);
    assertServes();
  }

  private static Claims claims(PerKind<Offer> offers, EnclaveKind kind) throws Exception {
    return Claims.parse(offers.get(kind).claims());
  }

  private static OwnerFolder anotherOwner() throws Exception {
    Path other = Files.createTempDirectory(folder, "other");
    OwnerFolder.create(other, new OwnerFolder.Options(null, true, Set.of(), List.of(), null));
    return OwnerFolder.open(other);
  }

  private static Secrets otherOwnersSecrets() throws Exception {
    try (OwnerFolder other = anotherOwner()) {
      return other.secrets(null);
    }
  }

  @Test
  void anEnclaveRefusesASerialThatIsNotHigher() throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    for (long given : List.of(serial, serial - 1)) {
      assertRefused(
          "serial is not higher",
          (state, secrets, claims) ->
              bundle(Forgeries.withSerial(state, given), secrets, claims).sign().encode());
    }
  }

  @Test
  void anEnclaveRefusesAHigherSerialThatDropsAKey() throws Exception {
    ours.asOwner("rotate").ok();
    assertRefused(
        "goes back on the keys in force",
        (state, secrets, claims) -> {
          var older =
              new OwnerState(
                  state.charter(),
                  state.serverCa(),
                  KeyRing.FIRST,
                  state.clients(),
                  state.replicas());
          return bundle(older, secrets, claims).sign().encode();
        });
  }

  @Test
  void anEnclaveRefusesABundleOfAnotherDeployment() throws Exception {
    assertRefused(
        "another deployment",
        (state, secrets, claims) -> {
          try (OwnerFolder other = anotherOwner()) {
            OwnerState renamed = Forgeries.withOwners(state, other.state().charter().owners());
            return bundle(renamed, other.secrets(null), claims).sign().encode();
          }
        });
  }

  @Test
  void anEnclaveRefusesABundleThatTheOwnerDidNotSign() throws Exception {
    assertRefused(
        "not signed by the owner",
        (state, secrets, claims) -> bundle(state, otherOwnersSecrets(), claims).sign().encode());
  }

  @Test
  void anEnclaveRefusesABundleForAStaleChallenge() throws Exception {
    assertRefused(
        "challenge that is not the current one",
        (state, secrets, claims) -> {
          try (Link earlier = new Link(address)) {
            PerKind<Offer> stale = earlier.challenge(state.deployment(), claims.challenge());
            return bundle(state, secrets, claims(stale, ENTRY)).sign().encode();
          }
        });
  }

  @Test
  void anEnclaveRefusesSecretsThatTheManifestDoesNotCommitTo() throws Exception {
    assertRefused(
        "not those that the owner signed",
        (state, secrets, claims) ->
            Forgeries.withSecretsOf(
                bundle(state, secrets, claims).sign(),
                bundle(state, otherOwnersSecrets(), claims).sign()));
  }

  @Test
  void anEnclaveRefusesAFieldThatItMustUnderstandAndDoesNot() throws Exception {
    assertRefused(
        "needs a newer enclave",
        (state, secrets, claims) -> {
          Bundle bundle = bundle(state, secrets, claims);
          bundle.manifest().writer().field(Format.MUST_UNDERSTAND | 9999, new byte[0]);
          return bundle.sign().encode();
        });
  }

  @Test
  void aDamagedOrForeignSealedFileIsRefusedByNameAndProvisioningMendsIt() throws Exception {
    Path sealed = ours.host(1).resolve("keys/keys.sealed");
    for (String reason :
        List.of("the file is damaged", "sealed on another machine or by another enclave")) {
      ours.stop();
      byte[] bytes = Files.readAllBytes(sealed);
      SealedKeys keys = SealedKeys.decode(bytes);
      bytes[100] ^= 1;
      Files.write(
          sealed,
          reason.contains("damaged")
              ? bytes
              : new SealedKeys(keys.manifest(), swapped(keys.bundles())).encode());
      Files.delete(ours.host(1).resolve("server.log"));
      ours.launch(1);
      ours.awaitLog(1, "Waiting for keys");
      assertThat(ours.log(1)).contains(reason);
      ours.asOwner("provision").ok();
      ours.awaitServing(1);
      assertServes();
    }
  }

  @Test
  void aPatchedCpuOpensNothingThatItSealedBefore(@TempDir Path home) throws Exception {
    assumeTrue(Product.platform().equals("SIM"), "only the simulator can patch its CPU");
    // Where the simulator looks for its CPU's security version, and the higher one that it knows.
    Files.write(
        home.resolve(".cpusvn.conf"), HexFormat.of().parseHex("5339ae8c93ae8f3ce432db924d0f0733"));
    for (Map<String, String> cpu :
        List.of(Map.of("HOME", home.toString()), Map.<String, String>of())) {
      ours.stop();
      Files.delete(ours.host(1).resolve("server.log"));
      ours.launch(1, cpu);
      ours.awaitLog(1, "Waiting for keys");
      assertThat(ours.log(1)).contains("another security version of the CPU");
      ours.asOwner("provision").ok();
      ours.awaitServing(1);
      assertServes();
    }
  }

  /** Provisions through a host that rewrites the answer to the challenge, as a strict owner. */
  private static Delivery.Receipt deliverThrough(
      TestPki intel, UnaryOperator<PerKind<Offer>> rewrite) throws Exception {
    try (ServerSocket listener = Ports.bind(0);
        OwnerFolder owner = OwnerFolder.open(ours.owner())) {
      CompletableFuture.runAsync(() -> relay(listener, rewrite));
      TrustPolicy lax = owner.state().charter().trustPolicy();
      TrustPolicy strict = new TrustPolicy(lax.measurements(), false, lax.acceptedTcb());
      var verifier =
          new EvidenceVerifier(strict, intel.collateral(), Clock.systemUTC(), intel.root());
      return new Delivery(owner, owner.secrets(null), verifier, Clock.systemUTC())
          .deliver(new Address("127.0.0.1", listener.getLocalPort()), Replicas.Replica.NEW);
    }
  }

  private static void relay(ServerSocket listener, UnaryOperator<PerKind<Offer>> rewrite) {
    try (Socket owner = listener.accept();
        Link replica = new Link(address)) {
      DataInputStream input = new DataInputStream(owner.getInputStream());
      input.readInt();
      while (true) {
        Request request = Request.decode(input.readNBytes(input.readInt()));
        byte[] answer = replica.exchange(request.encode());
        owner
            .getOutputStream()
            .write(
                request instanceof Request.Challenge
                    ? Offer.encode(rewrite.apply(Offer.decode(answer)))
                    : new WireWriter().sized(answer).toBytes());
      }
    } catch (IOException theOwnerHungUp) {
      return;
    }
  }

  /** The real enclaves' claims, in quotes of the test PKI. */
  private static UnaryOperator<PerKind<Offer>> quoted(
      TestPki intel, byte[] measurement, boolean debug) {
    return offers ->
        PerKind.from(
            kind -> {
              byte[] claims = offers.get(kind).claims();
              return new Offer(claims, intel.quote(measurement, Claims.reportData(claims), debug));
            });
  }

  private static <T> PerKind<T> swapped(PerKind<T> values) {
    return PerKind.from(kind -> values.get(kind == ENTRY ? COUNTER : ENTRY));
  }

  private static byte[] approved() throws Exception {
    return Images.in(Product.DIST.resolve("lib/native")).measurement(Images.Kind.ENTRY);
  }

  @Test
  void keysAreReleasedForAGoodQuote() throws Exception {
    TestPki intel = new TestPki();
    Delivery.Receipt receipt = deliverThrough(intel, quoted(intel, approved(), false));
    assertThat(receipt.enclaves().get(ENTRY).platform()).isEqualTo(Platform.HW);
    assertThat(ours.metric(1, "securekeeper_bundle_serial"))
        .isEqualTo(receipt.confirmed().serial());
    assertServes();
  }

  @Test
  void noKeyIsReleasedForBadEvidence() throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    TestPki intel = new TestPki();
    var good = quoted(intel, approved(), false);
    PerKind<Offer> earlier;
    try (OwnerFolder owner = OwnerFolder.open(ours.owner());
        Link link = new Link(address)) {
      earlier = good.apply(link.challenge(owner.state().deployment(), new byte[32]));
    }
    assertThatThrownBy(() -> deliverThrough(intel, answer -> answer))
        .hasMessageContaining("--insecure-platform");
    assertThatThrownBy(() -> deliverThrough(intel, quoted(intel, approved(), true)))
        .hasMessageContaining("debug");
    assertThatThrownBy(() -> deliverThrough(intel, quoted(intel, new byte[32], false)))
        .hasMessageContaining("measurement");
    assertThatThrownBy(() -> deliverThrough(intel, quoted(new TestPki(), approved(), false)))
        .isInstanceOf(AttestationException.class);
    assertThatThrownBy(() -> deliverThrough(intel, answer -> earlier))
        .hasMessageContaining("stale challenge");
    assertThatThrownBy(() -> deliverThrough(intel, a -> good.apply(swapped(a))))
        .hasMessageContaining("wrong kind of enclave");
    assertThatThrownBy(
            () ->
                deliverThrough(
                    intel,
                    a ->
                        PerKind.from(
                            kind -> new Offer(a.get(kind).claims(), earlier.get(kind).evidence()))))
        .isInstanceOf(AttestationException.class);
    intel.tcbStatus(TcbStatus.parse("OutOfDate"));
    assertThatThrownBy(() -> deliverThrough(intel, good)).hasMessageContaining("OutOfDate");
    assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(serial);
    assertServes();
  }

  @Test
  void aConnectionEndsOnceTheOwnersClockPassesItsCertificate() throws Exception {
    Path brief = folder.resolve("brief");
    ours.asOwner("client", "add", "brief", "--days", 1, "--out", brief).ok();
    SSLContext tls = new Credentials(brief).sslContext(true);
    try (RawClient live = new RawClient(tls, ours.port());
        RawClient late = new RawClient(tls, ours.port());
        OwnerFolder owner = OwnerFolder.open(ours.owner());
        Link link = new Link(address)) {
      live.connect(0, new byte[16]);
      owner.save(owner.state().withNextSerial());
      OwnerState state = owner.state();
      PerKind<Offer> offers = link.challenge(state.deployment(), Crypto.random(32));
      Claims entry = claims(offers, ENTRY);
      Secrets secrets = owner.secrets(null);
      byte[] certificate =
          state
              .serverCa()
              .open(state.deployment(), secrets)
              .certifyEnclave(
                  P256.decode(entry.tlsKey()),
                  List.of("localhost"),
                  new byte[1],
                  Instant.now(),
                  Duration.ofDays(1))
              .getEncoded();
      Bundle later =
          new Bundle(state, secrets, entry, new byte[0], Instant.now().plus(Duration.ofDays(2)));
      byte[] forEntry = later.withServer(state, certificate).sign().encode();
      byte[] forCounter =
          new Bundle(state, secrets, claims(offers, COUNTER), new byte[0], Instant.now())
              .sign()
              .encode();
      link.install(PerKind.of(Map.of(ENTRY, forEntry, COUNTER, forCounter)));

      assertThat(live.receive()).isNull();
      assertThatThrownBy(() -> late.connect(0, new byte[16])).isInstanceOf(IOException.class);
      ours.awaitLog(1, "failed: the client's certificate has expired");
      Delivery.of(owner, secrets).deliver(address, Replicas.Replica.NEW);
    }
  }

  @Test
  void aCertificateIsRenewedOnceHalfItsLifeIsOver() throws Exception {
    try (OwnerFolder owner = OwnerFolder.open(ours.owner())) {
      Delivery now = Delivery.of(owner, owner.secrets(null));
      provision(now, false);
      for (int days : List.of(44, 46)) {
        long serial = owner.state().replicas().serial();
        Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(days));
        provision(
            new Delivery(
                owner, now.secrets(), now.verifier(), later, new Overrides(true, Set.of())),
            true);
        assertThat(ours.metric(1, "securekeeper_bundle_serial"))
            .isEqualTo(days < 45 ? serial : serial + 1);
      }
      provision(now, false);
    }
  }

  @Test
  void runningEnclavesLetALapsedRevocationGo() throws Exception {
    ours.asOwner("client", "add", "gone", "--days", 100, "--out", folder.resolve("gone")).ok();
    try (OwnerFolder owner = OwnerFolder.open(ours.owner());
        RawClient live = ours.raw()) {
      owner.save(owner.state().revoking("gone"));
      Delivery now = Delivery.of(owner, owner.secrets(null));
      provision(now, false);
      Set<String> lapsing = inForce().revokedUntil().keySet();
      assertThat(lapsing).isNotEmpty();

      Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(101));
      new Delivery(owner, now.secrets(), now.verifier(), later, new Overrides(true, Set.of()))
          .deliver(address, Replicas.Replica.NEW);
      assertThat(inForce().revokedKeys()).hasSize(lapsing.size() - 1);
      assertThat(live.call(OpCode.getData, new GetDataRequest("/kept", false))).isZero();
      provision(now, false);
    }
  }

  private static Manifest inForce() throws IOException {
    try (Link link = new Link(address)) {
      return link.status().manifest();
    }
  }

  private static void provision(Delivery delivery, boolean onlyIfDue) throws IOException {
    var report =
        new Provisioner.Report() {
          @Override
          public void delivered(String replica, Delivery.Receipt receipt) {}

          @Override
          public void failed(String replica, String why) {
            throw new AssertionError(why);
          }
        };
    List<String> replicas = List.of(address.toString());
    assertThat(new Provisioner(delivery, report).provision(replicas, onlyIfDue, Duration.ZERO))
        .isTrue();
  }
}
