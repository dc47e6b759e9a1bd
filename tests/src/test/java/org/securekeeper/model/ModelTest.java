package org.securekeeper.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.securekeeper.model.Entry.Write;
import org.securekeeper.model.Scenario.Option;

/** Searches a model of docs/ledger.md for a run that breaks a promise. */
class ModelTest {
  private static List<Promise> broken(Observations seen) {
    return Stream.of(Promise.values()).filter(promise -> promise.isBroken(seen)).toList();
  }

  private static Search assertKeepsPromises(Scenario scenario, Guards guards) {
    Search search = Search.run(scenario, guards, seen -> !broken(seen).isEmpty());
    String description = report(scenario.name(), search);
    assertThat(search.found().map(ModelTest::broken)).as(description).isEmpty();
    return search;
  }

  private static void assertHappens(
      String what, Scenario scenario, Guards guards, Predicate<Observations> goal) {
    Search search = Search.run(scenario, guards, goal);
    assertThat(search.found()).as(report(what + " in " + scenario, search)).isPresent();
  }

  private static void assertHappens(String what, Scenario scenario, Predicate<Observations> goal) {
    assertHappens(what, scenario, Guards.all(), goal);
  }

  /** Also prints the description, so that the output of a test that passes has its trace. */
  private static String report(String what, Search search) {
    String description = what + ": " + search;
    System.out.println(description);
    return description;
  }

  @ParameterizedTest
  @MethodSource("org.securekeeper.model.Scenario#all")
  void theProtocolKeepsItsPromises(Scenario scenario) {
    assertKeepsPromises(scenario, Guards.all());
  }

  @ParameterizedTest
  @MethodSource("org.securekeeper.model.Scenario#all")
  void eachScriptCanRunToItsEnd(Scenario scenario) {
    for (int index = 0; index < scenario.scripts().size(); index++) {
      int connection = index;
      int last = scenario.script(connection).requests().size() - 1;
      if (last > 0) {
        Search search =
            Search.run(
                scenario.without(Option.FAILURES).upTo(3),
                Guards.all(),
                seen -> seen.any(a -> a.connection() == connection && a.request() == last));
        assertThat(search.found()).as(Script.name(connection, last) + " is answered").isPresent();
      }
    }
  }

  @Test
  void aWriteIsAcknowledgedAndReadOnTheOtherConnection() {
    assertHappens(
        "a write is read",
        Scenario.CONNECTING,
        seen ->
            seen.anyTwo(
                (a, b) ->
                    seen.isAcknowledged(a)
                        && b.connection() != a.connection()
                        && b.showsWriteOf(a)));
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "ROLLED_BACK_WITNESS_STOPS")
  void aPromiseBreaksWithout(Guard guard) {
    Breach breach = Breach.without(guard);
    assertHappens(
        breach.promise() + " breaks without " + guard,
        breach.scenario(),
        Guards.without(guard),
        breach.promise()::isBroken);
  }

  /** With the guard there are no more states than without, so no witness ever stops. */
  @Test
  void theSafetyNetNeverCatchesAWitnessThatKeepsItsState() {
    Scenario scenario = Scenario.RAISING_THE_FLOOR.upTo(2);
    Search without = assertKeepsPromises(scenario, Guards.without(Guard.ROLLED_BACK_WITNESS_STOPS));
    assertThat(assertKeepsPromises(scenario, Guards.all()).states()).isEqualTo(without.states());
  }

  // The rest show where the promises end, with every guard in force.

  @Test
  void oneRolledBackWitnessOfThreeLosesAnAcknowledgedWrite() {
    assertHappens(
        "a write is lost",
        Scenario.FORKING.with(Option.ROLLBACK).upTo(1),
        Promise.ACKNOWLEDGED_WRITE_STAYS::isBroken);
  }

  /** The enclave then refuses the write's reply, but the read's has been released. */
  @Test
  void aReadCanShowALaterWriteOfItsOwnConnection() {
    assertHappens(
        "a write overtakes a read",
        Scenario.RACING.upTo(2),
        seen -> seen.any(a -> a.view().shows(a.connection(), a.request() + 1)));
  }

  /** To a reader, that is the same as a write after a lost predecessor. */
  @Test
  void aWriteCanFollowOneThatTheHostFailedWithoutTelling() {
    assertHappens(
        "only the second write takes effect",
        Scenario.PIPELINING.upTo(4),
        seen ->
            seen.any(a -> a.view().shows(0, 2) && !a.view().shows(0, 1))
                && seen.exchange(0, 1).reply().isEmpty());
  }

  /** The host has only to put the owner's entry after the write. */
  @Test
  void aDemandAloneDoesNotStopARevokedClient() {
    assertHappens(
        "a revoked client writes after the demand",
        Scenario.DEMANDING_THE_FLOOR.upTo(2),
        seen -> seen.anyWrite((before, write) -> isRevokedAndAfterDemand(seen, write)));
  }

  private static boolean isRevokedAndAfterDemand(Observations seen, Write write) {
    return seen.isRevoked(write.intent().connection()) && seen.exchange(write).afterDemand();
  }
}
