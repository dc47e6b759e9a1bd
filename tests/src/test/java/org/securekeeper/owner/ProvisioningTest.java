package org.securekeeper.owner;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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
import org.securekeeper.host.SealedKeys;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;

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
    byte[] deliver(State state, Secrets secrets, Claims claims) throws Exception;
  }

  private static Bundle bundle(State state, Secrets secrets, Claims claims) throws IOException {
    return new Bundle(state, secrets, claims, new byte[0], Instant.now())
        .withServer(state.serverCa);
  }

  /** Answers a real challenge with a bundle of the test's making. */
  private static void assertRefused(String reason, Forgery forgery) throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    try (OwnerFolder owner = OwnerFolder.open(ours.owner());
        Link link = new Link(address)) {
      State state = owner.state();
      Secrets secrets = owner.secrets(null);
      List<byte[]> answer = link.ask(4, Wire.CHALLENGE, state.deployment(), Crypto.random(32));
      state.serial++;
      byte[] counter = bundle(state, secrets, Claims.parse(answer.get(2))).deliver();
      byte[] entry = forgery.deliver(state, secrets, Claims.parse(answer.get(0)));
      assertThatThrownBy(() -> link.ask(0, Wire.INSTALL, entry, counter))
          .isInstanceOf(Link.Refused.class)
          .hasMessageContaining(reason);
    }
    assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(serial);
    assertServes();
  }

  private static Secrets otherOwnersSecrets(State state, boolean withItsName) throws Exception {
    Path other = Files.createTempDirectory(folder, "other");
    OwnerFolder.create(other, new OwnerFolder.Options(null, true, Set.of(), List.of(), null));
    try (OwnerFolder owner = OwnerFolder.open(other)) {
      state.owners = withItsName ? owner.state().owners : state.owners;
      return owner.secrets(null);
    }
  }

  @Test
  void anEnclaveRefusesASerialThatIsNotHigher() throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    for (long given : List.of(serial, serial - 1)) {
      assertRefused(
          "serial is not higher",
          (state, secrets, claims) -> {
            state.serial = given;
            return bundle(state, secrets, claims).deliver();
          });
    }
  }

  @Test
  void anEnclaveRefusesABundleOfAnotherDeployment() throws Exception {
    assertRefused(
        "another deployment",
        (state, secrets, claims) ->
            bundle(state, otherOwnersSecrets(state, true), claims).deliver());
  }

  @Test
  void anEnclaveRefusesABundleThatTheOwnerDidNotSign() throws Exception {
    assertRefused(
        "not signed by the owner",
        (state, secrets, claims) ->
            bundle(state, otherOwnersSecrets(state, false), claims).deliver());
  }

  @Test
  void anEnclaveRefusesABundleForAStaleChallenge() throws Exception {
    assertRefused(
        "challenge that is not the current one",
        (state, secrets, claims) -> {
          try (Link earlier = new Link(address)) {
            byte[] stale =
                earlier.ask(4, Wire.CHALLENGE, state.deployment(), claims.challenge()).get(0);
            return bundle(state, secrets, Claims.parse(stale)).deliver();
          }
        });
  }

  @Test
  void anEnclaveRefusesSecretsThatTheManifestDoesNotCommitTo() throws Exception {
    assertRefused(
        "not those that the owner signed",
        (state, secrets, claims) -> {
          List<byte[]> signed = Wire.split(bundle(state, secrets, claims).deliver());
          List<byte[]> planted =
              Wire.split(bundle(state, otherOwnersSecrets(state, false), claims).deliver());
          return Wire.join(List.of(signed.get(0), signed.get(1), planted.get(2), planted.get(3)));
        });
  }

  @Test
  void anEnclaveRefusesAFieldThatItMustUnderstandAndDoesNot() throws Exception {
    assertRefused(
        "needs a newer enclave",
        (state, secrets, claims) -> {
          Bundle bundle = bundle(state, secrets, claims);
          bundle.manifest().add(9999, new byte[0]);
          return bundle.deliver();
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
              : new SealedKeys(keys.manifest(), keys.counter(), keys.entry()).encode());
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
  private static Delivery.Receipt deliverThrough(TestPki intel, UnaryOperator<List<byte[]>> rewrite)
      throws Exception {
    try (ServerSocket listener = Ports.bind(0);
        OwnerFolder owner = OwnerFolder.open(ours.owner())) {
      CompletableFuture.runAsync(() -> relay(listener, rewrite));
      owner.state().insecurePlatform = false;
      var verifier =
          new EvidenceVerifier(
              Delivery.policy(owner.state()), intel.collateral(), Clock.systemUTC(), intel.root());
      owner.state().insecurePlatform = true;
      return new Delivery(owner, owner.secrets(null), verifier, Clock.systemUTC())
          .deliver(new Address("127.0.0.1", listener.getLocalPort()), new State.Replica());
    }
  }

  private static void relay(ServerSocket listener, UnaryOperator<List<byte[]>> rewrite) {
    try (Socket owner = listener.accept();
        Link replica = new Link(address)) {
      DataInputStream input = new DataInputStream(owner.getInputStream());
      input.readInt();
      for (String verb : List.of(Wire.CHALLENGE, Wire.INSTALL)) {
        List<byte[]> request = Wire.split(input.readNBytes(input.readInt()));
        List<byte[]> answer =
            replica.ask(verb.equals(Wire.INSTALL) ? 0 : 4, verb, request.get(1), request.get(2));
        owner
            .getOutputStream()
            .write(
                Wire.message(
                    Wire.OK,
                    (answer.isEmpty() ? answer : rewrite.apply(answer)).toArray(new byte[0][])));
      }
    } catch (IOException theOwnerHungUp) {
      return;
    }
  }

  /** The real enclaves' claims, in quotes of the test PKI. */
  private static UnaryOperator<List<byte[]>> quoted(
      TestPki intel, byte[] measurement, boolean debug) {
    return answer ->
        List.of(
            answer.get(0), intel.quote(measurement, Claims.reportData(answer.get(0)), debug),
            answer.get(2), intel.quote(measurement, Claims.reportData(answer.get(2)), debug));
  }

  private static byte[] approved() throws Exception {
    return Images.in(Product.DIST.resolve("lib/native")).measurement(Images.Kind.ENTRY);
  }

  @Test
  void keysAreReleasedForAGoodQuote() throws Exception {
    TestPki intel = new TestPki();
    Delivery.Receipt receipt = deliverThrough(intel, quoted(intel, approved(), false));
    assertThat(receipt.entry().platform()).isEqualTo(Platform.HW);
    assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(receipt.serial());
    assertServes();
  }

  @Test
  void noKeyIsReleasedForBadEvidence() throws Exception {
    long serial = ours.metric(1, "securekeeper_bundle_serial");
    TestPki intel = new TestPki();
    var good = quoted(intel, approved(), false);
    List<byte[]> earlier;
    try (OwnerFolder owner = OwnerFolder.open(ours.owner());
        Link link = new Link(address)) {
      earlier = good.apply(link.ask(4, Wire.CHALLENGE, owner.state().deployment(), new byte[32]));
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
    assertThatThrownBy(
            () ->
                deliverThrough(
                    intel, a -> good.apply(List.of(a.get(2), a.get(3), a.get(0), a.get(1)))))
        .hasMessageContaining("wrong kind of enclave");
    assertThatThrownBy(
            () ->
                deliverThrough(
                    intel, a -> List.of(a.get(0), earlier.get(1), a.get(2), earlier.get(3))))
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
      State state = owner.state();
      List<byte[]> answer = link.ask(4, Wire.CHALLENGE, state.deployment(), Crypto.random(32));
      Claims entry = Claims.parse(answer.get(0));
      Secrets secrets = owner.secrets(null);
      byte[] certificate =
          ServerCa.of(state, secrets)
              .certifyEnclave(
                  P256.decode(entry.tlsKey()),
                  List.of("localhost"),
                  new byte[1],
                  Instant.now(),
                  Duration.ofDays(1))
              .getEncoded();
      state.serial++;
      Bundle later =
          new Bundle(state, secrets, entry, new byte[0], Instant.now().plus(Duration.ofDays(2)));
      link.ask(
          0,
          Wire.INSTALL,
          later.withServer(certificate).deliver(),
          bundle(state, secrets, Claims.parse(answer.get(2))).deliver());

      assertThat(live.receive()).isNull();
      assertThatThrownBy(() -> late.connect(0, new byte[16])).isInstanceOf(IOException.class);
      ours.awaitLog(1, "failed: the client's certificate has expired");
      Delivery.of(owner, secrets).deliver(address, new State.Replica());
    }
  }

  @Test
  void aCertificateIsRenewedOnceHalfItsLifeIsOver() throws Exception {
    try (OwnerFolder owner = OwnerFolder.open(ours.owner())) {
      Delivery now = Delivery.of(owner, owner.secrets(null));
      now.deliver(address, owner.state().replicas.get(address.toString()));
      for (int days : List.of(44, 46)) {
        long serial = owner.state().serial;
        Delivery later =
            new Delivery(
                owner,
                now.secrets(),
                now.verifier(),
                Clock.offset(Clock.systemUTC(), Duration.ofDays(days)));
        assertThat(
                new Provisioner(
                        later,
                        new Provisioner.Report() {
                          @Override
                          public void delivered(String replica, Delivery.Receipt receipt) {}

                          @Override
                          public void failed(String replica, String why) {}
                        })
                    .provision(List.of(address.toString()), true, Duration.ZERO))
            .isTrue();
        assertThat(ours.metric(1, "securekeeper_bundle_serial"))
            .isEqualTo(days < 45 ? serial : serial + 1);
      }
      now.deliver(address, owner.state().replicas.get(address.toString()));
    }
  }
}
