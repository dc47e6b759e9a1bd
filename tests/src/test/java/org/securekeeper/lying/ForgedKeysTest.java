package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.lying.Connection.INCONSISTENT;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Forgeries;
import org.securekeeper.kit.Pki;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** The host mixes sealed files, forges deliveries, and bends time and revocation. */
class ForgedKeysTest extends LyingHost {
  private void assertStillServes() throws Exception {
    assertThat(client.read(A, client.create(A, SECRET).data())).isEqualTo(SECRET);
  }

  @Test
  void aSealedFileOpensOnlyWholeAndInItsOwnKindOfEnclaveOnItsOwnMachine() throws Exception {
    byte[] next = host.nextSealed(Kind.ENTRY);
    byte[] spliced = next.clone();
    System.arraycopy(firstSealed, 0, spliced, 0, 64);
    for (byte[] sealed :
        List.of(
            host.nextSealed(Kind.COUNTER), spliced, flipped(next, 100), Arrays.copyOf(next, 200))) {
      assertThat(entry.refusal(FrameType.LOAD, sealed)).isEqualTo("SEALED_FOREIGN");
    }
    assertThat(entry.refusal(FrameType.LOAD, new byte[5])).isEqualTo("MALFORMED");
    assertThat(host.empty(Kind.COUNTER).refusal(FrameType.LOAD, next)).isEqualTo("SEALED_FOREIGN");
    if (host.isVirtual()) { // SGX has one machine's key, the CPU's
      assertThat(host.onMachine(Kind.ENTRY, new byte[32]).refusal(FrameType.LOAD, next))
          .isEqualTo("SEALED_FOREIGN");
    }
    assertStillServes();
  }

  @Test
  void aRunningEnclaveTakesNoOlderBundleAndNoneOfAnotherOwner() throws Exception {
    assertThat(entry.refusal(FrameType.LOAD, firstSealed)).isEqualTo("BUNDLE_SERIAL");
    loadNext();
    assertThat(entry.refusal(FrameType.LOAD, firstSealed)).isEqualTo("BUNDLE_SERIAL");
    TestOwner other = host.newOwner();
    other.state = Forgeries.withSerial(other.state, 100);
    assertThat(entry.refusal(FrameType.LOAD, host.empty(Kind.ENTRY).provision(other)))
        .isEqualTo("BUNDLE_DEPLOYMENT");
    assertThat(
            entry.refusal(FrameType.INSTALL, other.bundle(entry.challenge(other)).sign().encode()))
        .isEqualTo("BUNDLE_DEPLOYMENT");
    assertStillServes();
  }

  @Test
  void aDeliveryCountsOnlyIfTheOwnerMadeAllOfItForThisChallenge() throws Exception {
    TestOwner owner = host.owner;
    TestOwner other = host.newOwner();
    Host.Box empty = host.empty(Kind.ENTRY);
    assertThat(
            empty.refusal(FrameType.INSTALL, other.bundle(empty.challenge(owner)).sign().encode()))
        .isEqualTo("BUNDLE_DEPLOYMENT");
    assertThat(
            empty.refusal(
                FrameType.INSTALL, owner.forgedBy(other, empty.challenge(owner)).sign().encode()))
        .isEqualTo("BUNDLE_SIGNATURE");

    byte[] stale = owner.bundle(empty.challenge(owner)).sign().encode();
    empty.challenge(owner);
    assertThat(empty.refusal(FrameType.INSTALL, stale)).isEqualTo("STALE_CHALLENGE");

    byte[] good = owner.bundle(empty.challenge(owner)).sign().encode();
    assertThat(empty.refusal(FrameType.INSTALL, flipped(good, good.length - 1)))
        .isEqualTo("BUNDLE_SECRETS");
    assertThat(empty.refusal(FrameType.INSTALL, good)).as("one try").isEqualTo("STALE_CHALLENGE");
    assertThat(empty.refusal(FrameType.INSTALL, new byte[0])).isEqualTo("STALE_CHALLENGE");

    byte[] answer = empty.challenge(owner);
    byte[] mixed =
        Forgeries.withSecretsOf(owner.bundle(answer).sign(), other.bundle(answer).sign());
    assertThat(empty.refusal(FrameType.INSTALL, mixed)).isEqualTo("BUNDLE_SECRETS");

    owner.state.charter().owners()[0] = 2; // a threshold that this enclave cannot check
    assertThat(
            empty.refusal(FrameType.INSTALL, owner.bundle(empty.challenge(owner)).sign().encode()))
        .isEqualTo("BUNDLE_FORMAT");
    assertThat(empty.refusal(FrameType.OPEN, 0, Connection.settings(host.clock)))
        .isEqualTo("NO_KEYS");
  }

  @Test
  void aChallengeFromAnyoneDisturbsNoLiveKey() throws Exception {
    entry.challenge(host.newOwner());
    assertStillServes();
    entry.connect(1, alice);
  }

  private String handshakeFailure(Pki certificate) throws Exception {
    Connection connection = entry.open(9, certificate).step().step();
    assertThat(connection.hostGot()).isEmpty();
    return connection.failure;
  }

  @Test
  void onlyAValidCertificateGetsASession() throws Exception {
    Pki.Terms terms = Pki.Terms.CLIENT;
    Pki ca = host.clientCa;
    assertThat(handshakeFailure(null)).isEqualTo("CERTIFICATE_MISSING");
    assertThat(handshakeFailure(Pki.root("CN=clients", Pki.Terms.CA).issue("CN=alice", terms)))
        .isEqualTo("CERTIFICATE_FOREIGN");
    assertThat(handshakeFailure(ca.issue("CN=a", Pki.Terms.SERVER))).isEqualTo("CERTIFICATE_USAGE");
    assertThat(handshakeFailure(ca.issue("CN=a", terms.days(1, 2))))
        .isEqualTo("CERTIFICATE_FUTURE");
    assertThat(handshakeFailure(ca.issue("CN=a", terms.key("RSA-1024"))))
        .isEqualTo("CERTIFICATE_UNSUPPORTED");
    assertThat(handshakeFailure(alice.issue("CN=a", terms))).isEqualTo("CERTIFICATE_FOREIGN");
    host.clock = Instant.now().plus(Duration.ofDays(2));
    assertThat(handshakeFailure(alice)).isEqualTo("CERTIFICATE_EXPIRED");
  }

  @Test
  void theHostCannotTurnTimeBackBeforeTheBundles() throws Exception {
    host.clock = Instant.now().minus(Duration.ofDays(3));
    assertThat(handshakeFailure(host.clientCa.issue("CN=a", Pki.Terms.CLIENT.days(-4, -2))))
        .isEqualTo("CERTIFICATE_EXPIRED");
  }

  @Test
  void aRevokedClientKeepsNoConnectionEvenOneWhoseHandshakeTheHostHeldOpen() throws Exception {
    Connection bob = entry.connect(1, host.certificate("bob"));
    Connection held = entry.open(2, alice).withTls12().step();
    byte[] last = held.records(new byte[0]);
    held.send(
        FrameType.TLS, Arrays.copyOf(last, last.length - 1)); // the certificate has been checked
    host.owner.state = host.owner.state.revoking(alice.chain().get(0));
    assertThat(loadNext())
        .filteredOn(answer -> answer.type() == FrameType.FAILED)
        .extracting(answer -> answer.handle() + " " + answer.error())
        .containsExactly("0 CERTIFICATE_REVOKED", "2 CERTIFICATE_REVOKED");

    held.send(FrameType.TLS, new byte[] {last[last.length - 1]});
    assertThat(held.failure).isEqualTo("MISUSE");
    Connection late = entry.open(2, alice).withTls12().step();
    byte[] unfinished = late.records(new byte[0]);
    late.send(FrameType.TLS, Arrays.copyOf(unfinished, unfinished.length - 1));
    assertThat(late.failure).isEqualTo("CERTIFICATE_REVOKED");
    assertThat(handshakeFailure(alice)).isEqualTo("CERTIFICATE_REVOKED");
    assertThat(bob.read(A, bob.create(A, SECRET).data())).isEqualTo(SECRET);
  }

  @Test
  void aBundleFromAfterACertificateExpiredEndsItsConnection() throws Exception {
    host.owner.now = Instant.now().plus(Duration.ofDays(2));
    assertThat(loadNext())
        .filteredOn(answer -> answer.type() == FrameType.FAILED)
        .extracting(Host.Answer::error)
        .containsExactly("CERTIFICATE_EXPIRED");
  }

  @Test
  void noConnectionNameOrPayloadOutlivesARekey() throws Exception {
    Stored old = client.create(A, SECRET);
    assertThat(client.list("/", old.name())).isEqualTo("[" + A.substring(1) + "]");
    entry.open(1, alice).step();
    host.owner.state = host.owner.state.withNewKeySet();
    assertThat(loadNext())
        .filteredOn(answer -> answer.type() == FrameType.FAILED)
        .extracting(answer -> answer.handle() + " " + answer.error())
        .containsExactly("0 REKEYED", "1 REKEYED");
    client = entry.connect(0, alice);
    assertThat(client.list("/", old.name())).isEqualTo(INCONSISTENT);
    assertThat(client.read(A, old.data())).isEqualTo(INCONSISTENT);
    assertThat(client.create(A, SECRET).path()).isNotEqualTo(old.path());
  }
}
