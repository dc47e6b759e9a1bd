package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.TestPki;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.messages.Offer;

class MachinePinTest extends TwoReplicas {
  private final TestPki intel = new TestPki();

  private Delivery delivery() {
    var verifier =
        new EvidenceVerifier(
            owner.state().charter().trustPolicy(),
            intel.collateral(),
            Clock.systemUTC(),
            intel.root());
    return new Delivery(owner, owner.secrets, verifier, Clock.systemUTC());
  }

  private byte[] quote(byte[] claims) {
    return intel.quote(
        HexFormat.of().parseHex(MemoryOwner.APPROVED), Claims.reportData(claims), false);
  }

  private void assertRefused(String why) throws IOException {
    int bundles = first.received.size();
    OwnerState before = owner.state();
    assertThat(provision(delivery(), false, first)).isFalse();
    assertThat(failures).singleElement().asString().contains(why);
    assertThat(first.received).hasSize(bundles);
    assertThat(owner.state()).isSameAs(before);
  }

  @Test
  void hardwareIsPinnedByItsPlatformIdWhichOutlastsItsCertificate() throws Exception {
    first.ofRelease1 = true;
    first.evidence = this::quote;
    assertThat(provision(delivery(), false, first)).isTrue();
    assertThat(owner.state().journal().machines())
        .containsEntry(first.address(), "sgx:" + "00".repeat(16));
    intel.becomePlatform(new byte[16]);
    assertThat(provision(delivery(), false, first)).isTrue();

    intel.becomePlatform(HexFormat.of().parseHex("ee".repeat(16)));
    assertRefused("another machine answers there: sgx:eeee");
    assertThat(
            provision(
                delivery().with(new Overrides(false, Set.of(second.address()))), false, first))
        .isFalse();
    assertThat(
            provision(delivery().with(new Overrides(false, Set.of(first.address()))), false, first))
        .isTrue();
    intel.becomePlatform(new byte[16]);
    assertRefused("another machine");
  }

  @Test
  void oneEnclaveOnThePinnedMachineDoesNotCoverForAnotherElsewhere() throws Exception {
    byte[] id = new byte[16];
    first.evidence =
        claims -> {
          intel.becomePlatform(id);
          id[0]++;
          return quote(claims);
        };
    assertRefused("different machines");
  }

  @Test
  void aStrangerCannotBorrowTheRealMachinesProofOrPassForRelease1() throws Exception {
    assertThat(provision(owner, first)).isTrue();
    first.vouched = own -> PerKind.from(kind -> new Offer(new byte[270], own.get(kind).evidence()));
    assertRefused("cannot prove which machine");
    first.ofRelease1 = true;
    assertRefused("one that does not name itself");
  }

  @Test
  void aReplicaOfRelease1IsPinnedUnattendedOnceItCanBe() throws Exception {
    first.ofRelease1 = true;
    provision(owner, first);
    provision(delivery(), true, first);
    assertThat(first.received).hasSize(1);
    assertThat(owner.state().journal().machines()).isEmpty();

    first.ofRelease1 = false;
    provision(delivery(), true, first);
    provision(delivery(), true, first);
    assertThat(first.received).hasSize(2);
    assertThat(owner.state().journal().machines()).containsOnlyKeys(first.address());
  }

  @Test
  void aReplacementThatTakesItsBundleAndHangsUpIsNamedAndIsTheOnlyOne() throws Exception {
    provision(owner, first);
    byte[] expected = Crypto.random(32);
    first.machineSecret = Crypto.random(32);
    first.afterReceiving =
        () -> {
          first.machineSecret = expected;
          throw new IOException("hung up");
        };
    new Provisioner(delivery().with(new Overrides(false, Set.of(first.address()))), this)
        .provision(List.of(first.address()), false, Duration.ofSeconds(30));
    assertThat(first.received).hasSize(2);
    assertThat(pins).hasSize(2);
    assertThat(failures).singleElement().asString().contains("another machine", pins.get(1));
  }

  @Test
  void aMachineThatGotABundleIsPinnedEvenIfItDeniesIt() throws Exception {
    first.refusesBundles = true;
    provision(owner, first);
    first.machineSecret = Crypto.random(32);
    assertRefused("another machine");
    assertThat(owner.state().forgetting(first.address()).journal().machines()).isEmpty();
  }
}
