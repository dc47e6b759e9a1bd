package org.securekeeper.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.certificates.Trait.Outcome.BOTH_ACCEPT;
import static org.securekeeper.certificates.Trait.Outcome.ONLY_STOCK_ACCEPTS;
import static org.securekeeper.certificates.Trait.Outcome.ONLY_STOCK_REFUSES;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.EnclaveError;

/**
 * A client that stock accepts connects, and one that stock refuses does not, unless the manual
 * lists the difference. CERTIFICATE_ROUNDS and SEED give a longer or another run.
 */
class CertificateDifferentialTest {
  private static final List<String> PROTOCOLS = List.of("TLSv1.2", "TLSv1.3");
  private static final int PLANS_IN_A_ROUND = 80;
  private static final List<Trait> FIXED = Traits.all();

  @TempDir Path folder;
  private final List<String> faults = new ArrayList<>();

  @Test
  void theManualListsEveryDifference() {
    String manual = Product.read(Product.ROOT.resolve("docs/compatibility.md"));
    assertThat(manual.substring(manual.indexOf("\n## Certificates\n")))
        .contains(FIXED.stream().map(Trait::listedAs).filter(Objects::nonNull).toList());
  }

  @Test
  void eachTraitAloneHasItsOutcomeAndItsCause() throws Exception {
    Map<Plan, Trait> plans = new LinkedHashMap<>();
    for (Trait trait : FIXED) {
      plans.put(
          Plan.of(plans.size(), new Random(plans.size() * 0x9e3779b97f4a7c15L), List.of(trait)),
          trait);
    }
    try (Round round = new Round(folder, List.copyOf(plans.keySet()))) {
      for (var entry : plans.entrySet()) {
        Trait trait = entry.getValue();
        for (Caller caller : callers(entry.getKey(), trait)) {
          Round.Verdicts verdicts = round.ask(caller);
          note(isExpected(trait, caller, verdicts), trait, caller, verdicts);
        }
      }
    }
    assertThat(faults).isEmpty();
  }

  /** Both kinds of client and both protocols, and for keys each pairing of them. */
  private static List<Caller> callers(Plan plan, Trait trait) {
    List<Caller> callers = new ArrayList<>();
    boolean chooses = plan.random.nextBoolean();
    for (String protocol : PROTOCOLS) {
      chooses = !chooses;
      callers.add(new Caller(plan, protocol, chooses));
      if (Traits.KEYS.members.contains(trait)) {
        callers.add(new Caller(plan, protocol, !chooses));
      }
    }
    return callers;
  }

  /** A client that chooses holds back a certificate that it knows to be of no use. */
  private static boolean isExpected(Trait trait, Caller caller, Round.Verdicts verdicts) {
    Trait.Outcome outcome = trait.outcome();
    if (caller.chooses() && verdicts.weSay(EnclaveError.CERTIFICATE_MISSING)) {
      return !verdicts.stockAccepts() && (outcome != BOTH_ACCEPT || trait == ChainTraits.PINNED);
    }
    return verdicts.stockAccepts() == (outcome == BOTH_ACCEPT || outcome == ONLY_STOCK_ACCEPTS)
        && (trait.cause() == null ? verdicts.weAccept() : verdicts.weSay(trait.cause()));
  }

  static LongStream seeds() {
    long first = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
    return LongStream.range(
        first, first + Long.parseLong(System.getenv().getOrDefault("CERTIFICATE_ROUNDS", "1")));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void mixedTraitsDifferOnlyWhereOneOfThemIsListed(long seed) throws Exception {
    Random random = new Random(seed);
    Map<Plan, List<Trait>> plans = new LinkedHashMap<>();
    while (plans.size() < PLANS_IN_A_ROUND) {
      List<Trait> traits = mix(random);
      plans.put(Plan.of(plans.size(), random, traits), traits);
    }
    int accepted = 0;
    try (Round round = new Round(folder, List.copyOf(plans.keySet()))) {
      for (var entry : plans.entrySet()) {
        for (String protocol : PROTOCOLS) {
          Caller caller = new Caller(entry.getKey(), protocol, random.nextBoolean());
          Round.Verdicts verdicts = round.ask(caller);
          note(agreeOrAreListed(entry.getValue(), verdicts), entry.getValue(), caller, verdicts);
          accepted += verdicts.weAccept() ? 1 : 0;
        }
      }
    }
    assertThat(faults).isEmpty();
    assertThat(accepted).as("sessions").isBetween(PLANS_IN_A_ROUND / 2, PLANS_IN_A_ROUND * 3 / 2);
  }

  /** Mostly harmless traits, so that one bad one decides, and is not hidden by another. */
  private static List<Trait> mix(Random random) {
    List<Trait> harmless = FIXED.stream().filter(trait -> trait.outcome() == BOTH_ACCEPT).toList();
    List<Trait> traits = new ArrayList<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      traits.add(harmless.get(random.nextInt(harmless.size())));
    }
    traits.add(
        switch (random.nextInt(5)) {
          case 0, 1 -> ConstraintTraits.randomConstraints(random.nextInt(4) == 0);
          case 2 -> ExtensionTraits.randomPolicies();
          default -> FIXED.get(random.nextInt(FIXED.size()));
        });
    return traits;
  }

  private static boolean agreeOrAreListed(List<Trait> traits, Round.Verdicts verdicts) {
    if (verdicts.stockAccepts() == verdicts.weAccept()) {
      return true;
    }
    return traits.stream()
        .anyMatch(
            trait ->
                trait.outcome() == BOTH_ACCEPT
                    ? trait.listedAs() != null
                    : verdicts.weAccept()
                        ? trait.outcome() == ONLY_STOCK_REFUSES
                        : trait.outcome() == ONLY_STOCK_ACCEPTS && verdicts.weSay(trait.cause()));
  }

  private void note(boolean right, Object traits, Caller caller, Round.Verdicts verdicts) {
    boolean readable =
        verdicts.weAccept()
            || verdicts
                .heard()
                .matches(".*Received fatal alert: (?!bad_record_mac|no_certificate).*");
    if (!right || !readable) {
      faults.add("\n%s (%s): %s".formatted(traits, caller, verdicts));
    }
  }
}
