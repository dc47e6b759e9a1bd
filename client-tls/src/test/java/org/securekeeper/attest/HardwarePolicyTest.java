package org.securekeeper.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.attest.Refusals.assertRefused;

import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.attest.AttestationException.Reason;

/** What a genuine quote must also show: the enclave's modes, and a platform that is patched. */
final class HardwarePolicyTest {
  private static final int MISCSELECT = 16;
  private static final int FLAGS = 48;
  private static final int XFRM = 56;
  private static final Set<String> APPROVED = Scenario.POLICY.measurements();
  private static final TrustPolicy DEFAULT =
      new TrustPolicy(APPROVED, false, Set.of(TcbStatus.UP_TO_DATE));

  private final Scenario scenario = new Scenario();

  @Test
  void everyFlagButDebugIsFixedEvenOnAnInsecurePlatform() {
    TrustPolicy lax = new TrustPolicy(APPROVED, true, Set.of(TcbStatus.UP_TO_DATE));
    for (int bit = 0; bit < Long.SIZE; bit++) {
      long flags = 0x05 ^ (1L << bit);
      scenario.pki.editReport = report -> report.putLong(FLAGS, flags);
      if (bit != 1) {
        assertRefused(Reason.ATTRIBUTES, () -> scenario.verify(lax))
            .hasMessageContaining(bit == 2 ? "64-bit mode" : "its flags");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0x07, 0", "0xe7, 1", "0x2e7, 1", "0x602e7, 0"})
  void registerSetsMayVaryWithTheMachine(long xfrm, int misc) throws AttestationException {
    scenario.pki.editReport = report -> report.putLong(XFRM, xfrm).putInt(MISCSELECT, misc);
    assertThat(scenario.verify(DEFAULT).tcb()).isEqualTo(TcbStatus.UP_TO_DATE);
  }

  @ParameterizedTest
  @CsvSource({"0x03, 0", "0x05, 0", "0x1f, 0", "0x80007, 0", "0x07, 2", "0x07, 0x40000000"})
  void anEnclaveWithoutAvxOrWithAnUnknownFeatureIsRefused(long xfrm, int misc) {
    scenario.pki.editReport = report -> report.putLong(XFRM, xfrm).putInt(MISCSELECT, misc);
    assertRefused(Reason.ATTRIBUTES, () -> scenario.verify(DEFAULT));
  }

  @Test
  void aPatchedIceLakePassesByDefaultAndOnlyThroughItsAdvisories() throws AttestationException {
    scenario.pki.tcbStatus(TcbStatus.SW_HARDENING_NEEDED, "INTEL-SA-00615", "INTEL-SA-00657");
    assertThat(scenario.verify(DEFAULT).tcb()).isEqualTo(TcbStatus.SW_HARDENING_NEEDED);
    TrustPolicy one =
        new TrustPolicy(APPROVED, false, DEFAULT.acceptedTcb(), Set.of("INTEL-SA-00615"), 0);
    assertRefused(Reason.TCB_STATUS, () -> scenario.verify(one));
    assertRefused(
        Reason.TCB_STATUS, () -> scenario.verify(new TrustPolicy(APPROVED, false, Set.of())));
  }

  @ParameterizedTest
  @CsvSource({
    "SW_HARDENING_NEEDED, INTEL-SA-00334 INTEL-SA-00615",
    "SW_HARDENING_NEEDED,",
    "CONFIGURATION_AND_SW_HARDENING_NEEDED, INTEL-SA-00615",
    "OUT_OF_DATE, INTEL-SA-00615",
    "REVOKED, INTEL-SA-00615"
  })
  void anAcceptedAdvisoryExcusesNothingElse(TcbStatus status, String advisories) {
    scenario.pki.tcbStatus(status, advisories == null ? new String[0] : advisories.split(" "));
    assertRefused(Reason.TCB_STATUS, () -> scenario.verify(DEFAULT));
  }

  @Test
  void collateralFromAnOlderEvaluationIsRefusedThoughItHasNotExpired() throws AttestationException {
    for (var document : List.of(scenario.pki.tcbInfo, scenario.pki.qeIdentity)) {
      document.put("tcbEvaluationDataNumber", 16);
      assertRefused(Reason.TCB_EVALUATION, () -> scenario.verify(DEFAULT))
          .hasMessageContaining("evaluation 16, and minTcbEvaluation is 17");
      document.put("tcbEvaluationDataNumber", 17);
      scenario.verify(DEFAULT);
    }
  }

  @Test
  void aPlatformIsNamedByTheIdInItsCertificateUnderThePinnedRoot() throws AttestationException {
    var verifier =
        new EvidenceVerifier(DEFAULT, CollateralSource.none(), Clock.systemUTC(), scenario.root);
    scenario.pki.becomePlatform(Bytes.unhex("ab".repeat(16)));
    assertThat(verifier.platformId(scenario.quote())).isEqualTo("ab".repeat(16));
    assertRefused(Reason.PCK_CHAIN, () -> verifier.platformId(new Scenario().quote()));
    byte[] virtual = TestEvidence.virtual(Scenario.MEASUREMENT, Scenario.REPORT_DATA);
    assertRefused(Reason.INSECURE_PLATFORM, () -> verifier.platformId(virtual));
  }
}
