package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.charter.Clause;
import org.securekeeper.owner.internal.charter.StateClauses;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.Deposit;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.messages.SignedBundle;

/**
 * Two clones of a shared folder patrol the same replicas, and hear of changes at different times.
 */
class TwoClonesTest implements Provisioner.Report {
  @TempDir Path home;
  private final List<FakeReplica> replicas = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private SharedOwner first;
  private SharedOwner second;
  private Secrets secrets;

  @Override
  public void delivered(String replica, Delivery.Receipt receipt) {}

  @Override
  public void failed(String replica, String why) {
    failures.add(why);
  }

  @BeforeEach
  void start() throws Exception {
    replicas.addAll(List.of(new FakeReplica(), new FakeReplica()));
    first = SharedOwner.twoOfThree(home);
    first.pass(
        state -> state.admitting(replicas.stream().map(FakeReplica::address).toList(), List.of()));
    first.meet("alice bob", meeting -> secrets = meeting.secrets());
    second = first.cloneTo(home.resolve("second"));
  }

  @AfterEach
  void stop() throws Exception {
    for (FakeReplica replica : replicas) {
      replica.close();
    }
  }

  private void round(SharedOwner clone) throws Exception {
    clone.meet(
        "",
        meeting -> {
          meeting.store().unlock(secrets);
          new Patrol(this).round(Delivery.of(meeting.store(), secrets));
        });
  }

  private void rounds(SharedOwner... clones) throws Exception {
    for (int i = 0; i < 3; i++) {
      for (SharedOwner clone : clones) {
        round(clone);
      }
    }
  }

  private int bundles() {
    return replicas.stream().mapToInt(replica -> replica.received.size()).sum();
  }

  private OwnerState depositOf(SignedBundle bundle) throws Exception {
    return Deposit.open(bundle.deposit(), new StorageKeys(secrets, first.state().deployment()))
        .orElseThrow();
  }

  @Test
  void theSecondStandsByUntilThereIsWorkThatTheFirstHasNotDone() throws Exception {
    rounds(first, second);
    assertThat(bundles()).isEqualTo(2);
    replicas.get(1).inForce = new Manifest(new byte[0]);
    rounds(second, first);
    assertThat(bundles()).isEqualTo(3);
    assertThat(replicas.get(1).inForce.serial()).isEqualTo(3);
    assertThat(failures).isEmpty();
  }

  @Test
  void oneThatLacksACharterSendsNothingUntilItHasIt() throws Exception {
    rounds(first, second);
    first.pass(state -> state.withPolicy("/** read: anyone"));
    rounds(first);
    int sent = bundles();
    replicas.get(0).inForce = new Manifest(new byte[0]);
    assertThatThrownBy(() -> round(second))
        .hasMessageContainingAll("is under charter 3", "ends at charter 2");
    assertThat(bundles()).isEqualTo(sent);

    second.pull(first, "(charter|proposals)/.*");
    rounds(second, first);
    assertThat(bundles()).isEqualTo(sent + 1);
    assertThat(replicas.get(0).inForce.writeKey()).isEqualTo(2);
  }

  @Test
  void aForkStopsTheOtherSideHoweverLongItGrowsUntilTheMembersAbandonIt() throws Exception {
    first.pass(state -> state.withPolicy("/** read: anyone"));
    rounds(first);
    first.forget();
    second.pass(state -> state.withSetting(Setting.ARCHIVE_DAYS, "1"));
    second.pass(state -> state.withSetting(Setting.ARCHIVE_DAYS, "2"));
    String lost = first.governance().chain().hash();
    assertThatThrownBy(() -> round(second))
        .hasMessageContainingAll("Two proposals on one parent", lost);

    second.meet(
        "alice bob",
        meeting -> meeting.apply(meeting.propose(meeting.store().governance().abandoning(lost))));
    replicas.get(1).machineSecret = Crypto.random(32);
    rounds(second);
    assertThat(replicas.get(0).inForce.newestKey()).isEqualTo(3);
    assertThat(failures)
        .as("the pins stay")
        .isNotEmpty()
        .allMatch(why -> why.contains("another machine answers"));
  }

  @Test
  void anotherMachineGetsKeysFromNeitherCloneUntilTheCharterSaysSo() throws Exception {
    rounds(first);
    FakeReplica moved = replicas.get(0);
    moved.machineSecret = Crypto.random(32);
    moved.inForce = new Manifest(new byte[0]);
    moved.deposit = new byte[0];
    rounds(second, first);
    assertThat(bundles()).isEqualTo(2);
    assertThat(failures).isNotEmpty().allMatch(why -> why.contains("another machine answers"));

    first.meet(
        "alice bob",
        meeting ->
            meeting.apply(
                meeting.propose(
                    StateClauses.pinning(
                        meeting.store().chain().clauses(), moved.address(), null, 3))));
    second.pull(first, ".*");
    rounds(second);
    assertThat(moved.received).hasSize(2);
    moved.machineSecret = Crypto.random(32);
    moved.inForce = new Manifest(new byte[0]);
    rounds(first, second);
    assertThat(moved.received).as("the charter lets in one new machine").hasSize(2);
  }

  @Test
  void aCloneThatHasNotHeardOfARekeyNeverMakesAKeyOfTheNewSet() throws Exception {
    first.meet(
        "alice bob",
        meeting -> {
          meeting.apply(
              meeting.propose(
                  meeting.store().chain().clauses().with(Clause.PERMIT, List.of("rekey"))));
          meeting.secrets();
          meeting.store().claim(List.of("rekey"));
          meeting.store().save(meeting.store().state().withNewKeySet());
        });
    int id = first.state().keys().writeKey();
    byte[] ofOldSet = payloadKey(second.state(), 1, id);
    assertThat(payloadKey(first.state(), 2, id)).isNotEqualTo(ofOldSet);
    assertThat(payloadKey(first.state(), 1, id))
        .as("older data opens as before")
        .isEqualTo(ofOldSet);
  }

  private byte[] payloadKey(OwnerState state, int keySet, int id) {
    return Fields.first(
        new KeyFields(state, secrets).withOnlyKey(keySet, id).toBytes(), BundleField.PAYLOAD_KEY);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void whateverHappensNeitherUndoesTheOtherAndBothComeToRest(long seed) throws Exception {
    Random random = new Random(seed);
    List<String> revoked = new ArrayList<>();
    for (int step = 0; step < 30; step++) {
      SharedOwner clone = random.nextBoolean() ? first : second;
      first.forget();
      switch (random.nextInt(8)) {
        case 0 -> revoked.add(clone.revoke("carol"));
        case 1 -> {
          String days = String.valueOf(step);
          first.pass(
              state ->
                  random.nextBoolean()
                      ? state.withSetting(Setting.ARCHIVE_DAYS, days)
                      : state.withPolicy("/" + days + " read: anyone"));
        }
        case 2 -> clone.pull(clone == first ? second : first, ".*");
        case 3 -> replicas.get(random.nextInt(2)).inForce = new Manifest(new byte[0]);
        default -> {
          try {
            round(clone);
          } catch (BehindException e) {
            assertThat(clone).isSameAs(second);
          }
        }
      }
    }
    second.pull(first, "(charter|proposals)/.*");
    rounds(first, second);
    int sent = bundles();
    rounds(second, first);
    assertThat(bundles()).as("at rest").isEqualTo(sent);
    assertThat(failures).isEmpty();
    for (FakeReplica replica : replicas) {
      assertThat(replica.inForce.revokedKeys()).containsExactlyInAnyOrderElementsOf(revoked);
      assertNothingUndoneAt(replica);
    }
  }

  /** Also that the key which is written with at the end was in no bundle with more rights. */
  private void assertNothingUndoneAt(FakeReplica replica) throws Exception {
    List<OwnerState> states = new ArrayList<>();
    for (PerKind<SignedBundle> bundle : replica.received) {
      states.add(depositOf(bundle.get(EnclaveKind.ENTRY)));
    }
    OwnerState last = states.get(states.size() - 1);
    assertThat(last.keys().isRotating()).isFalse();
    for (int i = 1; i < states.size(); i++) {
      OwnerState before = states.get(i - 1);
      OwnerState after = states.get(i);
      assertThat(after.replicas().serial()).isGreaterThan(before.replicas().serial());
      assertThat(after.journal().charter().number())
          .isGreaterThanOrEqualTo(before.journal().charter().number());
      assertThat(after.keys().writeKey()).isGreaterThanOrEqualTo(before.keys().writeKey());
      assertThat(after.clients().revoked()).containsAll(before.clients().revoked());
      if (before.keys().newestKey() >= last.keys().writeKey()) {
        assertThat(before.clients().revoked()).containsAll(last.clients().revoked());
        assertThat(before.charter().policy()).isEqualTo(last.charter().policy());
      }
    }
  }
}
