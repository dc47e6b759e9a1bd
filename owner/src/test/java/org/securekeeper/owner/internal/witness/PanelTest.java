package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.BELOW_FLOOR;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.FOREIGN;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.FORK;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.NOT_SERVING;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Provisioner;

class PanelTest extends ThreeWitnesses {
  private void replace(RunningWitness gone) throws Exception {
    panel()
        .handOver(
            NextTerm.plan(
                owner.state().witnessing(),
                List.of(gone.address),
                List.of(RunningWitness.freeAddress()),
                folder));
  }

  @Test
  void aNewSetGoesOnFromWhatAMajorityHadAndNotFromALongerFork() throws Exception {
    Chain real = empty.then("ab");
    first.anchor(empty.then("wxyz"));
    second.anchor(real);
    third.anchor(real.then("c"));
    replace(third);
    RunningWitness fourth = run(4);
    assertThat(panel().seed()).isTrue();

    assertThat(third.verdict(real.then("cd"))).isEqualTo(NOT_SERVING);
    for (RunningWitness one : List.of(first, second, fourth)) {
      assertThat(one.verdict(real.then("cd"))).isEqualTo(FOREIGN);
      assertThat(one.verdict(empty.under(termKey()).then("wxyz"))).isEqualTo(FORK);
      one.anchor(real.under(termKey()).then("cd"));
    }
  }

  @Test
  void anEraEndsWithWhatAMajorityHadAndNotWithALongerFork() throws Exception {
    first.anchor(empty.then("wxyz"));
    second.anchor(empty.then("ab"));
    third.anchor(empty.then("abc"));
    assertThat(panel().retire().end().orElseThrow().size()).isEqualTo(3);
    third.close();
    assertThat(panel().retire().end()).isEmpty();
  }

  @Test
  void withoutAMajorityOfOneHistoryNobodyIsRetired() throws Exception {
    first.anchor(empty.then("a"));
    second.anchor(empty.then("x"));
    third.close();
    assertThatThrownBy(() -> replace(third)).hasMessageContaining("that they have one history");
    second.close();
    assertThatThrownBy(() -> replace(third)).hasMessageContaining("needs 2 of the 3 witnesses");
    first.anchor(empty.then("ab"));
    assertThat(folder.resolve("witness-4")).doesNotExist();
  }

  @Test
  void aDemandedFloorHoldsInTheNextSetToo() throws Exception {
    panel().demand(2);
    assertThat(first.verdict(empty.then("a"))).isEqualTo(BELOW_FLOOR);
    replace(third);
    RunningWitness fourth = run(4);
    Chain next = empty.under(termKey());
    assertThat(fourth.verdict(next.then("a"))).isEqualTo(BELOW_FLOOR);
    fourth.anchor(next.then("aF"));
  }

  @Test
  void anotherWitnessAtAnAddressNeitherObeysNorCounts() throws Exception {
    first.close();
    second.close();
    try (WitnessFolder other = WitnessFolder.open(second.folder)) {
      WitnessFolder.create(
          folder.resolve("witness-9"), first.address, other.ownerKey(), other.state());
    }
    RunningWitness impostor = run(9);
    Panel panel = panel();
    assertThat(panel.retire().last()).hasSize(1);
    assertThat(panel.failures().get(first.address)).contains("is for another witness");
    assertThat(impostor.status().state()).isEqualTo(WitnessStatus.State.SERVING);
  }

  private void provisionNobody() throws Exception {
    new Provisioner(Delivery.of(owner, owner.secrets), new Silent())
        .provision(List.of(), false, Duration.ZERO);
  }

  @Test
  void aFolderTakesNoLevelThatAnotherCopyHasMadeTheFloor() throws Exception {
    first.anchor(empty.then("F"));
    assertThatThrownBy(this::provisionNobody).hasMessageContaining("behind: a witness has floor 2");
    owner.save(owner.state().withNewKey());
    provisionNobody();
    assertThat(owner.state().keys().newestKey()).isEqualTo(3);
  }

  private static final class Silent implements Provisioner.Report {
    @Override
    public void delivered(String replica, Delivery.Receipt receipt) {}

    @Override
    public void failed(String replica, String why) {}
  }
}
