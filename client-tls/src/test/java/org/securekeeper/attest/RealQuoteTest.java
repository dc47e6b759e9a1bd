package org.securekeeper.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.attest.Refusals.assertRefused;

import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.attest.AttestationException.Reason;

final class RealQuoteTest {
  private RealSample sample;

  @BeforeEach
  void loadSample() throws IOException {
    sample = RealSample.load();
  }

  @Test
  void isAcceptedAtItsDateWithItsTcbStatus() throws AttestationException {
    assertThat(verify(RealSample.POLICY, RealSample.DATE))
        .isEqualTo(
            new Verified(
                Platform.HW,
                RealSample.MEASUREMENT,
                false,
                TcbStatus.CONFIGURATION_AND_SW_HARDENING_NEEDED,
                List.of("INTEL-SA-00289", "INTEL-SA-00615")));
  }

  @Test
  void isRefusedByAPolicyThatWantsAnUpToDatePlatform() {
    TrustPolicy strict =
        new TrustPolicy(Set.of(RealSample.MEASUREMENT), false, Set.of(TcbStatus.UP_TO_DATE));
    assertRefused(Reason.TCB_STATUS, () -> verify(strict, RealSample.DATE))
        .hasMessageContaining("ConfigurationAndSWHardeningNeeded");
  }

  @Test
  void isAcceptedExactlyWhileAllItsCollateralIsValid() throws AttestationException {
    verify(RealSample.POLICY, RealSample.FIRST_VALID);
    verify(RealSample.POLICY, RealSample.LAST_VALID);
    assertRefused(
        Reason.COLLATERAL_DATE,
        () -> verify(RealSample.POLICY, RealSample.FIRST_VALID.minusSeconds(1)));
    assertRefused(
        Reason.COLLATERAL_DATE,
        () -> verify(RealSample.POLICY, RealSample.LAST_VALID.plusSeconds(1)));
  }

  @Test
  void bindsNoClaimsOfOurs() {
    EvidenceVerifier verifier =
        verifier(
            RealSample.POLICY, CollateralSource.file(sample.collateralFile()), RealSample.DATE);
    assertRefused(Reason.REPORT_DATA, () -> verifier.verify(sample.quote(), Scenario.CLAIMS));
  }

  @Test
  void isAcceptedWithItsCollateralFromAService() throws IOException, AttestationException {
    try (FakeService service = new FakeService()) {
      service.serve(sample.collateral(), "00A067110000", "processor");
      CollateralSource local = CollateralSource.service(service.address(""));
      // Intel's root names a public address, which a test must never fall back to.
      CollateralSource source =
          request -> local.fetch(new CollateralSource.Request(request.fmspc(), request.ca(), null));
      assertThat(
              verifier(RealSample.POLICY, source, RealSample.DATE)
                  .verifyReportData(sample.quote(), RealSample.REPORT_DATA))
          .isEqualTo(verify(RealSample.POLICY, RealSample.DATE));
    }
  }

  private Verified verify(TrustPolicy policy, Instant time) throws AttestationException {
    return verifier(policy, CollateralSource.file(sample.collateralFile()), time)
        .verifyReportData(sample.quote(), RealSample.REPORT_DATA);
  }

  private static EvidenceVerifier verifier(
      TrustPolicy policy, CollateralSource source, Instant time) {
    return new EvidenceVerifier(policy, source, Clock.fixed(time, ZoneOffset.UTC));
  }
}
