package org.securekeeper.model;

import static org.securekeeper.model.Guard.DEMAND_CARRIES_OVER;
import static org.securekeeper.model.Guard.MAJORITY_IS_RETIRED;
import static org.securekeeper.model.Guard.SEED_CONTAINS_OTHERS;
import static org.securekeeper.model.Guard.SEED_IS_LONGEST;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.securekeeper.model.Scenario.Option;
import org.securekeeper.model.Witness.Status;

/**
 * The ways in which the owner can change the set of witnesses. Retiring and seeding are one step,
 * since a witness that is retired earlier is like one that the host has not talked to since.
 */
record TermSteps(Model model, State state) {
  List<Step> list() {
    var steps = new ArrayList<Step>();
    if (model.scenario().has(Option.NEW_WITNESSES) && state.terms().size() == 1) {
      int size = model.scenario().witnesses();
      for (int subset = 1; subset < 1 << size; subset++) {
        int bits = subset;
        var retired = IntStream.range(0, size).filter(i -> (bits >> i & 1) == 1).boxed().toList();
        boolean enough = retired.size() >= model.scenario().majority();
        if (model.guards().pass(MAJORITY_IS_RETIRED, enough)) {
          seeds(retired).forEach(seed -> steps.add(change(retired, seed)));
        }
      }
    }
    return steps;
  }

  private List<History> seeds(List<Integer> retired) {
    List<History> theirs = retired.stream().map(i -> old().get(i).checkpoint()).toList();
    return theirs.stream()
        .filter(seed -> theirs.stream().allMatch(other -> mayReplace(seed, other)))
        .toList();
  }

  private boolean mayReplace(History seed, History other) {
    return other.size() > seed.size()
        ? model.guards().pass(SEED_IS_LONGEST, false)
        : model.guards().pass(SEED_CONTAINS_OTHERS, seed.contains(other));
  }

  private Step change(List<Integer> retired, History seed) {
    var former = new ArrayList<>(old());
    retired.forEach(i -> former.set(i, former.get(i).with(Status.RETIRED)));
    boolean demanded =
        model.guards().has(DEMAND_CARRIES_OVER)
            && retired.stream().map(former::get).anyMatch(Witness::demandsFloor);
    Witness first = demanded ? Witness.seededUnderDemandWith(seed) : Witness.seededWith(seed);
    List<Witness> fresh = Collections.nCopies(former.size(), first);
    return new Step(state.withTerms(List.of(former, fresh)), () -> words(retired, seed));
  }

  private static String words(List<Integer> retired, History seed) {
    List<String> names = retired.stream().map(i -> WitnessSteps.name(0, i)).toList();
    return "the owner retires " + names + ", and seeds a new set with " + seed;
  }

  private List<Witness> old() {
    return state.terms().get(0);
  }
}
