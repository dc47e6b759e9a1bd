package org.securekeeper.owner.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.protocol.internal.KeyState;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

class OwnerStateTest {
  private static final String POLICY = "/** all: anyone";

  private static MemoryOwner owner;
  private static OwnerState start;

  @BeforeAll
  static void init(@TempDir Path folder) throws Exception {
    owner = new MemoryOwner(folder.resolve("owner"));
    start = confirmed(owner.state().admitting(List.of("a:1", "b:1"), List.of()), "a:1", "b:1");
  }

  /** The state once these replicas have taken a bundle of it. */
  private static OwnerState confirmed(OwnerState state, String... addresses) throws Exception {
    for (String address : addresses) {
      var replica =
          new Replicas.Replica(
              Set.of(),
              1,
              new byte[0],
              state.replicas().generation(),
              state.keys().newestKey(),
              100);
      state = state.confirming(address, replica);
    }
    return state;
  }

  private static boolean isBehind(OwnerState state) {
    return state.replicas().isBehind(state.replicas().get("a:1"), Instant.EPOCH);
  }

  @Test
  void nothingThatMightBeLoggedPrintsASecret() throws Exception {
    OwnerState state =
        start
            .withPolicy("/merger/** read: anyone")
            .withSetting(Setting.SUPER_DIGEST, "root:c2VjcmV0c2VjcmV0c2VjcmV0c2U=");
    assertThat(state.toString()).doesNotContain("merger", "c2VjcmV0");
    assertThat(MemoryOwner.options("hunter2").toString()).doesNotContain("hunter2");
  }

  @Test
  void writesSwitchToANewKeyOnlyOnceEveryReplicaCanReadIt() throws Exception {
    OwnerState halfway = confirmed(start.withNewKey(), "a:1");
    assertThat(halfway.lagging()).containsExactly("b:1");
    assertThat(halfway.keys().stateOf(2, 1)).isEqualTo(KeyState.READ);
    assertThatThrownBy(halfway::switchingWrites).isInstanceOf(IllegalStateException.class);

    OwnerState done = confirmed(halfway, "b:1").switchingWrites();
    assertThat(done.keys().stateOf(1, 1)).isEqualTo(KeyState.READ);
    assertThat(done.keys().stateOf(2, 1)).isEqualTo(KeyState.WRITE);
    assertThat(isBehind(done)).isTrue();
  }

  @Test
  void aRotationWaitsForANewReplicaAndNotForAForgottenOne() throws Exception {
    OwnerState learnt = confirmed(start.withNewKey(), "a:1", "b:1");
    OwnerState grown = learnt.admitting(List.of("c:1"), List.of());
    assertThat(grown.canSwitchWrites()).isFalse();
    assertThat(grown.forgetting("C:1").canSwitchWrites()).isTrue();
  }

  @Test
  void aRevocationDuringARotationNeedsAKeyOfItsOwn() throws Exception {
    OwnerState learnt = confirmed(start.withNewKey(), "a:1", "b:1");
    OwnerState revoked = learnt.revoking(owner.certify("x"));
    assertThat(revoked.keys().newestKey()).isEqualTo(3);
    assertThat(revoked.lagging()).containsExactly("a:1", "b:1");
  }

  @Test
  void revokingANameRevokesAllItsKeysAndRotatesOnce() throws Exception {
    OwnerState issued = start;
    for (String name : List.of("x", "y", "x")) {
      issued = issued.withClient(name, owner.certify(name));
    }
    assertThat(isBehind(issued)).as("issuing needs no new bundle").isFalse();

    OwnerState revoked = issued.revoking("x");
    assertThat(revoked.clients().all())
        .extracting(Clients.Client::revoked)
        .containsExactly(true, false, true);
    assertThat(revoked.keys().isRotating()).isTrue();
    assertThat(revoked.revoking("x")).isSameAs(revoked);
  }

  @Test
  void aKeyIsRevokedByTheHashOfItsPublicKey() throws Exception {
    X509Certificate certificate = owner.certify("x");
    OwnerState revoked = start.withClient("x", certificate).revoking(certificate);
    assertThat(revoked.clients().revokedKeys())
        .containsExactly(Sha256.of(certificate.getPublicKey().getEncoded()));
  }

  @Test
  void onlyAChangeOfPolicyRotates() {
    OwnerState ruled = start.withPolicy(POLICY);
    assertThat(ruled.keys().newestKey()).isEqualTo(2);
    assertThat(ruled.withPolicy(POLICY).keys().newestKey()).isEqualTo(2);
    assertThat(ruled.withPolicy(null).keys().newestKey()).isEqualTo(3);
  }

  @Test
  void aSettingNeedsANewBundleAndNoNewKey() throws Exception {
    OwnerState changed = start.withSetting(Setting.CERTIFICATE_DAYS, "7");
    assertThat(changed.charter().certificateLifetime()).isEqualTo(Duration.ofDays(7));
    assertThat(isBehind(changed)).isTrue();
    assertThat(changed.keys()).isEqualTo(start.keys());
  }

  @Test
  void aRekeyRetiresEveryEarlierKeyEvenOneInRotation() throws Exception {
    KeyRing keys = start.withNewKey().rekeyed(owner.secrets, false, false).keys();
    assertThat(keys.keySet()).isEqualTo(2);
    assertThat(Stream.of(1, 2, 3).map(id -> keys.stateOf(id, 2)))
        .containsExactly(KeyState.RETIRED, KeyState.RETIRED, KeyState.WRITE);
    assertThat(keys.stateOf(1, 1)).as("for the owner's old backups").isEqualTo(KeyState.READ);
  }

  @Test
  void leavingAnInsecurePlatformReplacesTheServerCa() throws Exception {
    assertThat(start.rekeyed(owner.secrets, false, false).serverCa()).isSameAs(start.serverCa());

    OwnerState moved = start.rekeyed(owner.secrets, true, false);
    assertThat(moved.charter().insecurePlatform()).isFalse();
    assertThat(moved.serverCa().open(moved.deployment(), owner.secrets).key())
        .isNotEqualTo(start.serverCa().open(start.deployment(), owner.secrets).key());
    assertThat(moved.deployment()).isEqualTo(start.deployment());
    assertThat(moved.rekeyed(owner.secrets, true, false).serverCa()).isSameAs(moved.serverCa());
  }

  @Test
  void aKnownReplicaKeepsWhatItConfirmedWhenItGetsAnotherName() throws Exception {
    Replicas.Replica renamed =
        start.admitting(List.of("A:1"), List.of("alias")).replicas().get("a:1");
    assertThat(renamed.names()).containsExactly("alias");
    assertThat(renamed.newestKey()).isEqualTo(1);
  }

  @Test
  void whatDoesNotExistIsRefusedByName() {
    assertThatThrownBy(() -> start.revoking("nobody"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("no client nobody");
    assertThatThrownBy(() -> start.forgetting("c:1")).hasMessageContaining("c:1 is not one of");
    assertThatThrownBy(() -> start.withdrawing(List.of(MemoryOwner.APPROVED, "bb")))
        .hasMessageContaining("bb is not an approved measurement");
    assertThatThrownBy(() -> start.admitting(List.of("a:1"), List.of("no name")))
        .hasMessageContaining("neither a DNS name nor an IP address");
  }
}
