package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.Role;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.messages.StatusReport;

class ProvisionerTest extends TwoReplicas {
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @BeforeEach
  void shareTheClock() {
    first.clock = () -> now;
    second.clock = () -> now;
  }

  private Provisioner provisioner() {
    EvidenceVerifier verifier = Delivery.of(owner, owner.secrets).verifier();
    return new Provisioner(
        new Delivery(owner, owner.secrets, verifier, Clock.fixed(now, ZoneOffset.UTC)), this);
  }

  private boolean provisionIfDue(FakeReplica replica) throws Exception {
    return provisioner().provision(List.of(replica.address()), true, Duration.ZERO);
  }

  private void assertGetsNothing(String why) throws Exception {
    failures.clear();
    assertThat(provisionIfDue(first)).isFalse();
    assertThat(failures).singleElement().asString().contains(why);
    assertThat(first.received).isEmpty();
  }

  @Test
  void everyReplicaLearnsANewKeyBeforeAnyWritesWithIt() throws Exception {
    assertThat(provisioner().rotate(Duration.ZERO)).isTrue();
    for (FakeReplica replica : List.of(first, second)) {
      assertThat(replica.manifest(0).keyStates()).isEqualTo(Map.of(1, "write", 2, "read"));
      assertThat(replica.manifest(1).keyStates()).isEqualTo(Map.of(1, "read", 2, "write"));
    }
    assertThat(second.manifest(0).serial()).isLessThan(first.manifest(1).serial());
  }

  @Test
  void aRotationThatMissedAReplicaIsFinishedAndNotBegunAgain() throws Exception {
    second.refusesBundles = true;
    assertThat(provisioner().rotate(Duration.ZERO)).isFalse();
    assertThat(first.inForce.keyStates()).containsEntry(1, "write");

    second.refusesBundles = false;
    assertThat(provisioner().rotate(Duration.ZERO)).isTrue();
    assertThat(first.inForce.keyStates()).isEqualTo(Map.of(1, "read", 2, "write"));
  }

  @Test
  void aReplicaWhoseAddressWasStoredWithCapitalsDoesNotHoldUpARotation() throws Exception {
    String stored = second.address().replace("127.0.0.1", "LOCALHOST");
    owner.save(owner.state().forgetting(second.address()).confirming(stored, Replicas.Replica.NEW));
    assertThat(provisioner().rotate(Duration.ZERO)).isTrue();
    assertThat(owner.state().replicas().addresses()).containsExactly(first.address(), stored);
    assertThat(owner.state().keys().isRotating()).isFalse();
  }

  @Test
  void aRefusalIsNotRetriedAndItsSerialIsNeverUsedAgain() throws Exception {
    first.refusesBundles = true;
    provisioner().provision(List.of(first.address()), false, Duration.ofSeconds(5));
    assertThat(failures).containsExactly("the replica says: the disk is full");
    assertThat(first.received).hasSize(1);

    assertThat(provisionIfDue(second)).isTrue();
    assertThat(second.manifest(0).serial()).isGreaterThan(first.manifest(0).serial());
  }

  @Test
  void aBundleIsDueWhenItIsHalfSpentOrTheReplicaHasLostIt() throws Exception {
    provisionIfDue(first);
    now = now.plus(Duration.ofDays(45)).minusSeconds(1);
    provisionIfDue(first);
    assertThat(first.received).hasSize(1);

    now = now.plusSeconds(1);
    provisionIfDue(first);
    assertThat(first.received).hasSize(2);

    first.inForce = first.manifest(0);
    provisionIfDue(first);
    assertThat(first.received).hasSize(3);
  }

  @Test
  void aBundleIsDueWhenAnEmbargoEnds() throws Exception {
    owner.save(owner.state().withPolicy("/** read: after(\"2030-01-02T00:00:00Z\")"));
    provisionIfDue(first);
    assertThat(owner.state().replicas().get(first.address()).renewAt())
        .isEqualTo(now.plus(Duration.ofDays(1)).getEpochSecond());
  }

  @Test
  void eachBundleNamesTheOneBeforeAndOnlyTheEntryEnclaveGetsACertificate() throws Exception {
    provisioner().rotate(Duration.ZERO);
    assertThat(Fields.first(first.manifest(1).fields(), BundleField.PREVIOUS))
        .isEqualTo(Sha256.of(first.manifest(0).fields()));
    assertThat(first.manifest(0).certificateExpiry()).isEqualTo(now.plus(Duration.ofDays(90)));
    Manifest counter = first.received.get(0).get(EnclaveKind.COUNTER).manifest();
    assertThat(Fields.first(counter.fields(), BundleField.CERTIFICATE)).isEmpty();
  }

  @Test
  void aClockMayDifferByAQuarterOfAnHourAndOneWrongHostStopsNoOther() throws Exception {
    for (long seconds : List.of(901L, -901L, 3_000_000_000L)) {
      first.clock = () -> now.plusSeconds(seconds);
      assertGetsNothing("this machine's clock is");
    }
    assertThat(owner.state().replicas().serial()).isZero();
    second.clock = () -> now.plusSeconds(900);
    assertThat(provisionIfDue(second)).isTrue();
  }

  @Test
  void theExposureCoversTheFirstPhaseOfTheRotationAndBundlesOfRelease1() throws Exception {
    provisionIfDue(first);
    Instant firstExpiry = now.plus(Duration.ofDays(90));
    now = now.plus(Duration.ofDays(10));
    assertThat(owner.state().exposedUntil(now)).isEqualTo(firstExpiry);
    assertThat(owner.state().withNewKey().exposedUntil(now))
        .isEqualTo(now.plus(Duration.ofDays(90)));

    OwnerState brief = owner.state().withSetting(Setting.CERTIFICATE_DAYS, "7");
    assertThat(brief.withNewKey().exposedUntil(now)).isEqualTo(firstExpiry);
    OwnerState unseen = brief.withNextSerial();
    assertThat(unseen.sending(now).exposedUntil(now)).isEqualTo(now.plus(Duration.ofDays(90)));
  }

  @Test
  void aClientsExpiryStartsOneRotationWhenEveryReplicaIsProvisioned() throws Exception {
    now = Instant.now();
    owner.save(owner.state().withClient("brief", owner.certify("brief")));
    List<String> all = List.of(first.address(), second.address());
    provisioner().provision(all, true, Duration.ZERO);
    now = now.plus(Duration.ofDays(2));
    provisionIfDue(first);
    assertThat(owner.state().keys().newestKey()).isOne();
    for (int round = 0; round < 2; round++) {
      assertThat(provisioner().provision(all, true, Duration.ZERO)).isTrue();
      assertThat(first.inForce.keyStates()).isEqualTo(Map.of(1, "read", 2, "write"));
    }
  }

  @Test
  void anEnclaveThatIsNotApprovedGetsNothing() throws Exception {
    first.measurement = "bb".repeat(32);
    assertGetsNothing(first.measurement);
  }

  @Test
  void anInsecurePlatformGetsNothingAfterTheMoveToHardware() throws Exception {
    owner.save(owner.state().rekeyed(owner.secrets, true, false));
    assertGetsNothing("VIRTUAL");
  }

  @Test
  void ifOneEnclavesClaimsAreWrongNoEnclaveGetsAnything() throws Exception {
    byte[] other = new byte[32];
    first.lie = c -> new Claims(c.role(), c.deployment(), other, c.provisioningKey(), c.tlsKey());
    assertGetsNothing("stale challenge");
    first.lie = c -> new Claims(c.role(), other, c.challenge(), c.provisioningKey(), c.tlsKey());
    assertGetsNothing("another deployment");
    first.lie =
        c -> new Claims(Role.ENTRY, c.deployment(), c.challenge(), c.provisioningKey(), c.tlsKey());
    assertGetsNothing("wrong kind of enclave");
  }

  @Test
  void aReplicaIsReadyWhileItServesAndItsCertificateHolds() throws Exception {
    provisionIfDue(first);
    Address address = Address.parse(first.address());
    var leading = new StatusReport(first.inForce, "leader", "VIRTUAL", new byte[0]);
    var electing = new StatusReport(first.inForce, "electing", "VIRTUAL", new byte[0]);
    assertThat(ReplicaStatus.of(address, leading, now).ready()).isTrue();
    assertThat(ReplicaStatus.of(address, electing, now).problem()).contains("does not serve");
    assertThat(ReplicaStatus.of(address, leading, now.plus(Duration.ofDays(91))).problem())
        .contains("expired");
  }
}
