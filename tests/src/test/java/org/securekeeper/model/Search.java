package org.securekeeper.model;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The result of a breadth-first search of a model.
 *
 * @param states how many states it met, not counting those that only swap witnesses
 * @param found the first observations that met the goal, if any did
 * @param trace a shortest run that leads to them
 */
record Search(int states, Optional<Observations> found, List<String> trace) {
  private record Visit(State state, Optional<Visit> before) {}

  /** Visits every state until the clients' observations meet the goal. */
  static Search run(Scenario scenario, Guards guards, Predicate<Observations> goal) {
    var model = new Model(scenario, guards);
    var known = new HashSet<>(List.of(model.first().withWitnessesSorted()));
    var queue = new ArrayDeque<>(List.of(new Visit(model.first(), Optional.empty())));
    while (!queue.isEmpty()) {
      Visit visit = queue.remove();
      for (Step step : model.steps(visit.state())) {
        State state = step.next();
        if (!known.add(state.withWitnessesSorted())) {
          continue;
        }
        var next = new Visit(state, Optional.of(visit));
        queue.add(next);
        // A step that leaves the connections alone shows the clients nothing new.
        if (!state.connections().equals(visit.state().connections())) {
          var seen = new Observations(scenario, state);
          if (goal.test(seen)) {
            return new Search(known.size(), Optional.of(seen), trace(model, next));
          }
        }
      }
    }
    return new Search(known.size(), Optional.empty(), List.of());
  }

  private static List<String> trace(Model model, Visit last) {
    if (last.before().isEmpty()) {
      return List.of();
    }
    Visit before = last.before().get();
    Step step =
        model.steps(before.state()).stream()
            .filter(candidate -> candidate.next().equals(last.state()))
            .findFirst()
            .orElseThrow();
    return Lists.plus(trace(model, before), step.words().get());
  }

  @Override
  public String toString() {
    return found.isEmpty()
        ? "no such run in " + states + " states"
        : "after " + states + " states, the shortest run:\n  " + String.join("\n  ", trace);
  }
}
