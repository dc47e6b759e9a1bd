package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.Deposit;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.Changes;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * Two copies of one folder. {@code owner} goes on working, and {@code copy} does not hear of it.
 */
class CatchUpTest extends TwoReplicas {
  private MemoryOwner copy;

  @BeforeEach
  void provisionAndCopy() throws Exception {
    provision(owner, first, second);
    copy = new MemoryOwner(owner);
  }

  private CatchUp catchUp(MemoryOwner outdated) throws IOException {
    return catchUp(outdated, CatchUp.Rules.NEWER);
  }

  private CatchUp catchUp(MemoryOwner outdated, CatchUp.Rules rules) throws IOException {
    CatchUp catchUp = new CatchUp(outdated.state(), outdated.secrets, rules);
    catchUp.fromDeposits(List.of(), Instant.now());
    return catchUp;
  }

  private void assertBehind(FakeReplica... replicas) {
    int bundles = first.received.size() + second.received.size();
    assertThatThrownBy(() -> provision(copy, replicas)).isInstanceOf(BehindException.class);
    assertThat(first.received.size() + second.received.size()).isEqualTo(bundles);
  }

  @Test
  void anEmptyReplicaGetsNothingWhileAnotherProvesTheFolderBehind() throws Exception {
    provision(owner, second);
    first.inForce = new Manifest(new byte[0]);
    first.deposit = new byte[0];
    assertBehind(first);
    second.close();
    assertBehind(first);
    assertThat(catchUp(copy).silent()).containsExactly(second.address());
  }

  @Test
  void aHigherSerialDoesNotHideAMissedDecision() throws Exception {
    owner.save(owner.state().withSetting(Setting.CLEAR_SCHEMES, "ip"));
    provision(owner, first);
    for (int i = 0; i < 5; i++) {
      copy.save(copy.state().withNextSerial());
    }
    assertBehind(second);
  }

  @Test
  void oldForgedAndForeignDepositsStopNothing(@TempDir Path folder) throws Exception {
    byte[] old = first.deposit;
    provision(owner, first, second);
    byte[] flipped = first.deposit.clone();
    flipped[flipped.length - 1] ^= 1;
    MemoryOwner stranger = new MemoryOwner(folder);
    byte[] foreign =
        Deposit.of(
            owner.state().withNewKey().sending(Instant.now()),
            new StorageKeys(stranger.secrets, owner.state().deployment()));
    for (byte[] deposit : List.of(old, flipped, foreign, new byte[3], Arrays.copyOf(old, 40))) {
      first.deposit = deposit;
      assertThat(provision(owner, first)).isTrue();
    }
    assertThat(catchUp(owner).hasChanged()).isFalse();
  }

  @Test
  void itTakesOverEveryDecisionAndKeepsItsOwnRevocations() throws Exception {
    owner.save(
        owner
            .state()
            .revoking(owner.certify("theirs"))
            .withPolicy("/** read: anyone")
            .withSetting(Setting.CERTIFICATE_DAYS, "3")
            .approving(List.of("bb".repeat(32)))
            .forgetting(second.address())
            .rekeyed(owner.secrets, false, true));
    provision(owner, first);
    copy.save(copy.state().revoking(copy.certify("ours")));

    OwnerState theirs = owner.state();
    OwnerState merged = catchUp(copy).state();
    assertThat(merged.clients().revokedKeys()).hasSize(2);
    assertThat(merged.keys()).isEqualTo(theirs.keys());
    assertThat(merged.serverCa().certificate()).isEqualTo(theirs.serverCa().certificate());
    assertThat(merged.charter().hasRulesOf(theirs.charter())).isTrue();
    assertThat(merged.charter().measurements()).isEqualTo(theirs.charter().measurements());
    assertThat(merged.replicas().addresses()).containsExactly(first.address());
    assertThat(Changes.between(copy.state(), merged))
        .contains(
            "revoked: CN=theirs",
            "policy: added",
            "setting: certificateDays=3",
            "server CA: replaced",
            "key set: 2, from key 4",
            "replica removed: " + second.address());
    copy.save(merged);
    assertThat(provision(copy, first)).isTrue();
  }

  @Test
  void aDepositFromAnAbandonedCopyCannotBringBackOlderRules() throws Exception {
    byte[] before = first.deposit;
    copy.save(
        copy.state()
            .approving(List.of("bb".repeat(32)))
            .withSetting(Setting.CLEAR_SCHEMES, "ip")
            .withNewKeySet());
    for (int i = 0; i < 9; i++) { // by which its serial is the higher
      provision(copy, first);
    }
    byte[] abandoned = first.deposit;
    first.deposit = before; // the host hides it from the owner, and shows it later
    first.inForce = first.manifest(0);
    owner.save(owner.state().withPolicy("/** read: anyone"));
    provision(owner, first, second);
    first.deposit = abandoned;

    assertThat(catchUp(owner).hasDiverged()).isTrue();
    OwnerState own = catchUp(owner, CatchUp.Rules.OWN).state();
    assertThat(own.charter().hasRulesOf(owner.state().charter())).isTrue();
    assertThat(own.charter().measurements()).containsExactly(MemoryOwner.APPROVED);
    assertThat(own.keys().firstKeys()).as("no key in use is retired").containsExactly(1);
    OwnerState theirs = catchUp(owner, CatchUp.Rules.THEIRS).state();
    assertThat(theirs.charter().hasRulesOf(copy.state().charter())).isTrue();
  }

  @Test
  void aHostThatHoardsRenewalsStopsAFolderOnceAndThenOnlyItself() throws Exception {
    List<byte[]> hoard = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      provision(owner, first);
      hoard.add(first.deposit);
    }
    first.deposit = hoard.get(0);
    assertBehind(second);
    copy.save(catchUp(copy).state().withPolicy("/** read: anyone"));

    first.deposit = hoard.get(11);
    assertThat(provision(copy, second)).isTrue();
    assertThat(provision(copy, first)).isFalse();
    copy.save(catchUp(copy).state());
    assertThat(copy.state().charter().policy()).isNotNull();
    assertThat(provision(copy, first)).isTrue();
  }

  @Test
  void aManifestAloneStopsItsOwnReplicaAndIsBelievedOnlyOnRequest() throws Exception {
    for (FakeReplica replica : List.of(first, second)) {
      replica.ofRelease1 = true;
      owner.save(owner.state().pinning(Address.parse(replica.address()), null));
    }
    copy = new MemoryOwner(owner);
    owner.save(owner.state().revoking(owner.certify("gone")));
    provision(owner, first);
    for (int i = 0; i < 4; i++) { // by which the copy's serial overtakes the replica's
      assertThat(provision(copy, first, second)).isFalse();
      assertThat(failures).singleElement().asString().contains("this folder is behind");
    }
    assertThat(first.received).hasSize(2);

    CatchUp catchUp = catchUp(copy);
    assertThat(catchUp.hasChanged()).isFalse();
    assertThat(catchUp.unproven()).containsExactly(first.address());
    catchUp.fromManifests();
    copy.save(catchUp.state());
    assertThat(provision(copy, first, second)).isTrue();
    assertThat(first.inForce.revokedKeys()).isEqualTo(first.manifest(1).revokedKeys()).hasSize(1);
  }

  @Test
  void aHostCannotExhaustTheSerialsOrKeysOrRetireAKeySet() throws Exception {
    Fields flood = new Fields();
    for (int i = 0; i <= 1000; i++) {
      flood.add(BundleField.REVOKED, new WireWriter().u32(i).bytes(new byte[28]));
    }
    for (Fields claim :
        List.of(
            flood,
            new Fields().add(BundleField.SERIAL, new WireWriter().u64(Long.MAX_VALUE)),
            new Fields().add(BundleField.KEY_STATE, new WireWriter().u32(1 << 30).u32(1)),
            new Fields().add(BundleField.KEY_SET, new WireWriter().u32(2)))) {
      first.inForce =
          new Manifest(claim.add(BundleField.OWNERS, owner.state().charter().owners()).toBytes());
      CatchUp catchUp = catchUp(owner);
      catchUp.fromManifests();
      assertThat(catchUp.hasChanged()).isFalse();
      assertThat(catchUp.unproven()).containsExactly(first.address());
    }
  }
}
