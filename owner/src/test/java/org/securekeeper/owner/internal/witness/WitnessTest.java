package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.AHEAD;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.ANCHORED;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.BEHIND;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.BELOW_FLOOR;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.FOREIGN;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.FORK;
import static org.securekeeper.history.internal.witness.Ruling.Verdict.NOT_SERVING;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.WitnessStatus;

class WitnessTest extends ThreeWitnesses {
  @Test
  void itAnchorsExtensionsAndPrefixesOfItsHistoryAndNoFork() throws Exception {
    first.anchor(empty.then("abc"));
    first.anchor(empty.reloaded().then("ab"));
    for (String fork : List.of("ax", "abx", "abxd")) {
      assertThat(first.verdict(empty.then(fork))).as(fork).isEqualTo(FORK);
    }
    assertThat(first.submit(empty.then("abcde").since(4)).verdict()).isEqualTo(BEHIND);
    assertThat(first.submit(empty.then("abcde").since(3)).verdict()).isEqualTo(ANCHORED);
  }

  @Test
  void aCheckpointOfNoLedgerOfItsTermChangesNothing() throws Exception {
    assertThat(first.verdict(empty.under(new byte[32]).then("a"))).isEqualTo(FOREIGN);
    assertThat(first.status().checkpoint().size()).isZero();
  }

  @Test
  void afterARestartItHasItsCheckpointAndVouchesForNoPrefix() throws Exception {
    byte[] root = first.anchor(empty.then("abc")).status().root();
    first.restartFrom(first.stored());
    assertThat(first.status().root()).isEqualTo(root);
    assertThat(first.verdict(empty.then("abx"))).isEqualTo(FORK);
    assertThat(first.verdict(empty.then("ab"))).isEqualTo(AHEAD);
    first.anchor(empty.then("abcd"));
  }

  @Test
  void itLeavesItsForkOnlyForWhatAMajorityHasOfOneIncarnation() throws Exception {
    first.anchor(empty.then("x"));
    Chain real = empty.then("ab");
    Ruling one = second.anchor(real);
    Ruling ofAnotherLedger = third.anchor(real.reloaded());
    assertThat(first.verdict(real.then("c"), one, one, ofAnotherLedger)).isEqualTo(FORK);

    Ruling taken = first.submit(real.then("c").since(2, one, third.anchor(real)));
    assertThat(taken.verdict()).isEqualTo(ANCHORED);
    assertThat(taken.status().root()).isEqualTo(second.anchor(real.then("c")).status().root());
  }

  @Test
  void oldStatementsDoNotTakeItBack() throws Exception {
    Chain old = empty.then("a");
    Ruling[] proof = {second.anchor(old), third.anchor(old)};
    first.anchor(old.then("b"));
    assertThat(first.verdict(old.then("xy"), proof)).isEqualTo(FORK);
  }

  /** Or the host could put a revoked client's writes in front of a floor that was reported. */
  @Test
  void itTakesNoHistoryOverThatHasALowerFloor() throws Exception {
    first.anchor(empty.then("F"));
    Chain other = empty.reloaded().then("a");
    Ruling[] proof = {second.anchor(other), third.anchor(other)};
    assertThat(first.verdict(other.then("rF"), proof)).isEqualTo(FORK);
    assertThat(first.verdict(other.then("r"), proof)).isEqualTo(BELOW_FLOOR);
  }

  @Test
  void shownItsOwnLaterStatementItStopsForGood() throws Exception {
    byte[] old = first.stored();
    Ruling later = first.anchor(empty.then("ab"));
    first.restartFrom(old);
    assertThat(first.verdict(empty.then("abc"), later)).isEqualTo(NOT_SERVING);

    first.restartFrom(first.stored());
    assertThat(first.status().state()).isEqualTo(WitnessStatus.State.ROLLED_BACK);
    assertThat(first.verdict(empty.then("abc"))).isEqualTo(NOT_SERVING);
    assertThat(panel().checkpoints()).hasSize(2);
  }
}
