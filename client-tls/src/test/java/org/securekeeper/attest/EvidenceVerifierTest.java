package org.securekeeper.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.securekeeper.attest.Refusals.assertRefused;
import static org.securekeeper.attest.Scenario.CLAIMS;
import static org.securekeeper.attest.Scenario.MEASUREMENT;
import static org.securekeeper.attest.Scenario.POLICY;
import static org.securekeeper.attest.Scenario.REPORT_DATA;

import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.securekeeper.attest.AttestationException.Reason;

final class EvidenceVerifierTest {
  private static final String HEX = Bytes.hex(MEASUREMENT);
  private static final TrustPolicy INSECURE =
      new TrustPolicy(Set.of(HEX), true, Set.of(TcbStatus.UP_TO_DATE));

  private final Scenario scenario = new Scenario();
  private final TestPki pki = scenario.pki;

  @TestFactory
  Stream<DynamicTest> eachVariationOfAQuoteHasItsOutcome() {
    return Variations.all()
        .map(
            variation ->
                dynamicTest(
                    variation.name() + " gives " + variation.outcome(),
                    () -> {
                      if (variation.outcome() instanceof Reason reason) {
                        assertRefused(reason, () -> variation.scenario().verify(POLICY));
                      } else {
                        assertThat(variation.scenario().verify(POLICY).tcb())
                            .isEqualTo(variation.outcome());
                      }
                    }));
  }

  @Test
  void reportsTheAdvisoriesOfPlatformAndQuotingEnclaveOnceEach() throws AttestationException {
    pki.tcbStatus(TcbStatus.SW_HARDENING_NEEDED, "SA-1", "SA-2");
    pki.qeLevels(TestPki.qeLevel(1, TcbStatus.OUT_OF_DATE, "SA-2", "SA-3"));
    assertThat(scenario.verify(POLICY))
        .isEqualTo(
            new Verified(
                Platform.HW, HEX, false, TcbStatus.OUT_OF_DATE, List.of("SA-1", "SA-2", "SA-3")));
  }

  @ParameterizedTest
  @EnumSource(names = "UP_TO_DATE", mode = EnumSource.Mode.EXCLUDE)
  void refusesAnUnlistedStatusEvenWithInsecurePlatform(TcbStatus status) {
    pki.tcbStatus(status, "SA-1");
    assertRefused(Reason.TCB_STATUS, () -> scenario.verify(INSECURE))
        .hasMessageContainingAll(status.toString(), "SA-1");
  }

  @Test
  void acceptsADebugEnclaveOnlyWithInsecurePlatform() throws AttestationException {
    scenario.debug = true;
    assertRefused(Reason.DEBUG_ENCLAVE, () -> scenario.verify(POLICY))
        .hasMessageContaining("--insecure-platform");
    assertThat(scenario.verify(INSECURE).debug()).isTrue();
  }

  @Test
  void stillChecksSignaturesWithInsecurePlatform() {
    scenario.flipQuoteByte(50);
    assertRefused(Reason.QUOTE_SIGNATURE, () -> scenario.verify(INSECURE));
  }

  @ParameterizedTest
  @EnumSource(names = {"SIM", "VIRTUAL"})
  void acceptsUnsignedEvidenceOnlyWithInsecurePlatform(Platform platform)
      throws AttestationException {
    byte[] evidence = evidence(platform, MEASUREMENT, REPORT_DATA);
    assertRefused(Reason.INSECURE_PLATFORM, () -> verifier(POLICY).verify(evidence, CLAIMS))
        .hasMessageContainingAll(platform.name(), "--insecure-platform");
    assertThat(
            new EvidenceVerifier(INSECURE, CollateralSource.none(), Clock.systemUTC())
                .verify(evidence, CLAIMS))
        .isEqualTo(new Verified(platform, HEX, false, null, List.of()));
  }

  @ParameterizedTest
  @EnumSource
  void refusesAnUnapprovedMeasurementByName(Platform platform) {
    byte[] evidence = evidence(platform, new byte[32], REPORT_DATA);
    assertRefused(Reason.MEASUREMENT, () -> verifier(INSECURE).verify(evidence, CLAIMS))
        .hasMessageContaining("0".repeat(64));
  }

  @ParameterizedTest
  @EnumSource
  void refusesOtherClaimsAndPaddingThatIsNotZero(Platform platform) {
    byte[] good = evidence(platform, MEASUREMENT, REPORT_DATA);
    byte[] padded = evidence(platform, MEASUREMENT, Scenario.flip(REPORT_DATA, 63));
    assertRefused(
        Reason.REPORT_DATA, () -> verifier(INSECURE).verify(good, Scenario.flip(CLAIMS, 0)));
    assertRefused(Reason.REPORT_DATA, () -> verifier(INSECURE).verify(padded, CLAIMS));
  }

  @ParameterizedTest
  @EnumSource
  void refusesEvidenceOfEveryOtherLength(Platform platform) {
    byte[] evidence = evidence(platform, MEASUREMENT, REPORT_DATA);
    EvidenceVerifier verifier = verifier(INSECURE);
    IntStream.concat(
            IntStream.range(0, evidence.length), IntStream.of(evidence.length + 1, 1 << 20))
        .forEach(
            length ->
                assertRefused(
                    Reason.MALFORMED_EVIDENCE,
                    () -> verifier.verify(Arrays.copyOf(evidence, length), CLAIMS)));
  }

  @Test
  void pinsIntelsRootUnlessGivenAnother() {
    EvidenceVerifier verifier = new EvidenceVerifier(INSECURE, pki.collateral(), Clock.systemUTC());
    assertRefused(Reason.PCK_CHAIN, () -> verifier.verify(scenario.quote(), CLAIMS))
        .hasMessageContaining("pinned root");
  }

  @Test
  void asksForNoCollateralForAForgedQuote() {
    scenario.flipQuoteByte(50);
    scenario.editCollateral =
        collateral -> {
          throw new AssertionError("collateral was fetched");
        };
    assertRefused(Reason.QUOTE_SIGNATURE, () -> scenario.verify(POLICY));
  }

  @Test
  void aPolicyRefusesAMeasurementThatCouldNeverMatch() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new TrustPolicy(Set.of(HEX.toUpperCase(Locale.ROOT)), false, Set.of()));
  }

  @Test
  void aRefusalThatQuotesHostileTextStaysOneShortLine() {
    AttestationException refusal =
        new AttestationException(Reason.PCK_CHAIN, "a\r\nb\u001b[2J" + "x".repeat(9000));
    assertThat(refusal.getMessage()).startsWith("a b [2J").hasSizeLessThan(1000);
  }

  private EvidenceVerifier verifier(TrustPolicy policy) {
    return new EvidenceVerifier(policy, pki.collateral(), Clock.systemUTC(), pki.root());
  }

  private byte[] evidence(Platform platform, byte[] measurement, byte[] reportData) {
    return switch (platform) {
      case HW -> pki.quote(measurement, reportData, false);
      case SIM -> TestEvidence.sim(measurement, reportData, false);
      case VIRTUAL -> TestEvidence.virtual(measurement, reportData);
    };
  }
}
