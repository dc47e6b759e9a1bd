package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.nio.file.Path;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Issuers;
import org.securekeeper.owner.internal.state.Merge;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;

/** When a revocation leaves the bundles. Each test starts with one revoked client, ann. */
class LapsedRevocationsTest extends TwoReplicas {
  private PublicKey key;
  private String hash;
  private Instant expiry;
  private Instant lapsed;
  private MemoryOwner copy;

  @BeforeEach
  void revoke() throws Exception {
    X509Certificate ann = owner.certify("ann");
    key = ann.getPublicKey();
    hash = Sha256.hex(Certificates.key(ann));
    expiry = Certificates.expiry(ann);
    lapsed = expiry.plusSeconds(1);
    owner.save(owner.state().withClient("ann", ann));
    copy = new MemoryOwner(owner);
    owner.save(owner.state().revoking("ann"));
  }

  /** The revoked keys in force on the first replica, after both are provisioned at that time. */
  private List<String> revokedAt(Instant time) throws Exception {
    var verifier = Delivery.of(owner, owner.secrets).verifier();
    Clock clock = Clock.fixed(time, ZoneOffset.UTC);
    var delivery =
        new Delivery(owner, owner.secrets, verifier, clock, new Overrides(true, Set.of()));
    assertThat(provision(delivery, false, first, second)).as("%s", failures).isTrue();
    return first.inForce.revokedKeys();
  }

  private X509Certificate renewal() throws Exception {
    return new Issuers(owner.state(), owner.secrets)
        .present(Instant.now())
        .certifyClient(Identity.of("ann"), key, Duration.ofDays(30));
  }

  private void trust(Authority ca, boolean withKey) throws Exception {
    OwnerState trusting = new Anchors(owner.state()).adding(List.of(ca.certificate()));
    owner.save(withKey ? new Issuers(trusting, owner.secrets).preferring(ca.key()) : trusting);
  }

  @Test
  void aRevocationGoesAfterItsLastSecondAndComesBackIfTheClockWasFast() throws Exception {
    assertThat(revokedAt(expiry)).containsExactly(hash);
    assertThat(HexFormat.of().formatHex(first.inForce.fields()))
        .contains(
            "8000000b00000020" + hash + "0000001800000008%016x".formatted(expiry.getEpochSecond()));
    assertThat(revokedAt(lapsed)).isEmpty();
    assertThat(revokedAt(expiry)).containsExactly(hash);
  }

  @Test
  void theFolderAndItsDepositKeepALapsedRevocation(@TempDir Path out) throws Exception {
    assertThat(revokedAt(lapsed)).isEmpty();
    CatchUp catchUp = new CatchUp(copy.state(), copy.secrets, CatchUp.Rules.NEWER);
    catchUp.fromDeposits(List.of(), Instant.now());
    assertThat(catchUp.state().clients().all())
        .containsExactly(new Clients.Client("ann", hash, expiry.getEpochSecond(), true));
    var again = new ClientFolder.Order("ann", Identity.of("ann"), key, Duration.ofDays(9));
    assertThatThrownBy(() -> ClientFolder.issue(catchUp, copy.secrets, again, out))
        .hasMessageContaining("That key is revoked");
  }

  @Test
  void aReplicaOfAnEarlierReleaseGetsEveryRevocationUntilItIsUpgraded() throws Exception {
    first.ofRelease1 = true;
    revokedAt(expiry);
    assertThat(revokedAt(lapsed)).containsExactly(hash);
    assertThat(second.inForce.revokedKeys()).isEmpty();
    assertThat(first.received).hasSameSizeAs(second.received);

    first.ofRelease1 = false;
    assertThat(revokedAt(lapsed)).containsExactly(hash);
    assertThat(revokedAt(lapsed)).isEmpty();
    assertThat(first.received).hasSameSizeAs(second.received);
  }

  @Test
  void earlierEnclavesInANewServerGetEveryRevocationOnceTheyRefuse() throws Exception {
    first.knowsNoLapses = true;
    revokedAt(expiry);
    assertThat(revokedAt(lapsed)).containsExactly(hash);
    assertThat(first.received).hasSize(second.received.size() + 1);
  }

  @Test
  void aRevocationIsBackWhileACaIsTrustedWhoseKeyIsElsewhere() throws Exception {
    trust(Authority.create(Authority.Kind.CLIENT, Crypto.random(4)), true);
    assertThat(revokedAt(lapsed)).isEmpty();
    trust(Authority.create(Authority.Kind.CLIENT, Crypto.random(4)), false);
    assertThat(revokedAt(lapsed)).containsExactly(hash);
    assertThat(first.inForce.revokedUntil()).isEmpty();
  }

  @Test
  void aCaThatWasMadeElsewhereIsNotOwnEvenWithItsKey() throws Exception {
    trust(Authority.create(Authority.Kind.SERVER, Crypto.random(4)), true);
    assertThat(revokedAt(lapsed)).containsExactly(hash);
  }

  @Test
  void aMergeKeepsARenewalThatOnlyOneCopyKnows() throws Exception {
    X509Certificate renewal = renewal();
    OwnerState renewed = copy.state().withClient("ann", renewal);
    OwnerState revoked = owner.state();
    for (OwnerState merged :
        List.of(
            Merge.with(revoked, renewed, false, expiry),
            Merge.with(renewed, revoked, false, expiry))) {
      assertThat(merged.clients().all()).hasSize(2).allMatch(Clients.Client::revoked);
      assertThat(merged.clients().lastExpiries())
          .containsExactly(entry(hash, Certificates.expiry(renewal).getEpochSecond()));
    }
  }

  @Test
  void revokingALaterCertificateOfTheKeyPutsTheLapseOff() throws Exception {
    X509Certificate renewal = renewal();
    owner.save(owner.state().revoking(renewal));
    assertThat(revokedAt(lapsed)).containsExactly(hash);
    assertThat(revokedAt(Certificates.expiry(renewal).plusSeconds(1))).isEmpty();
  }

  @Test
  void aLaterLapseInTheBundleInForceIsNotBroughtForward() throws Exception {
    X509Certificate renewal = renewal();
    Clients unaware = owner.state().clients();
    owner.save(owner.state().revoking(renewal));
    revokedAt(expiry);
    Revocations next = Revocations.unlapsed(unaware, first.inForce, lapsed);
    assertThat(next.keys()).containsExactly(hash);
    assertThat(next.until()).containsEntry(hash, Certificates.expiry(renewal).getEpochSecond());
  }

  @Test
  void aKeyThatIsKnownOnlyByItsHashStays() throws Exception {
    String unknown = "ab".repeat(32);
    owner.save(Merge.with(owner.state(), 0, 1, 1, List.of(unknown, hash)));
    assertThat(owner.state().clients().all()).hasSize(2);
    assertThat(revokedAt(lapsed)).containsExactly(unknown);
  }
}
