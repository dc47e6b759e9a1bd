package org.securekeeper.model;

import static org.securekeeper.model.Guard.CHECKPOINT_EXTENDS;
import static org.securekeeper.model.Guard.FLOOR_IS_DEMANDED;
import static org.securekeeper.model.Guard.PREFIX_IS_NOT_STORED;
import static org.securekeeper.model.Guard.RETIRED_WITNESS_IS_SILENT;
import static org.securekeeper.model.Guard.ROLLED_BACK_WITNESS_STOPS;
import static org.securekeeper.model.Guard.TAKEOVER_IS_NO_SHORTER;
import static org.securekeeper.model.Guard.TAKEOVER_KEEPS_FLOOR;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.securekeeper.model.Scenario.Option;
import org.securekeeper.model.Witness.Status;

/** What can happen next to one witness. */
final class WitnessSteps {
  private final Model model;
  private final Guards guards;
  private final State state;
  private final int term;
  private final int index;
  private final Witness witness;
  private final History own;
  private final List<Step> steps = new ArrayList<>();

  WitnessSteps(Model model, State state, int term, int index) {
    this.model = model;
    this.guards = model.guards();
    this.state = state;
    this.term = term;
    this.index = index;
    this.witness = state.terms().get(term).get(index);
    this.own = witness.checkpoint();
  }

  /** Names a witness in a trace: W1 is the first of the first term, and W1' of the second. */
  static String name(int term, int index) {
    return "W" + (index + 1) + "'".repeat(term);
  }

  List<Step> list(Forks forks) {
    if (witness.status() != Status.STOPPED
        && guards.pass(RETIRED_WITNESS_IS_SILENT, witness.status() != Status.RETIRED)) {
      storeNewer(forks);
      storePrefix();
      takeOver();
      demandFloor();
      rollBack();
      stop();
    }
    return steps;
  }

  /** A witness demands by itself any floor that it has once stored. */
  private void storeNewer(Forks forks) {
    boolean demands =
        witness.hasHeldNewFloor() || (guards.has(FLOOR_IS_DEMANDED) && witness.demandsFloor());
    int lowest = demands ? Script.NEW_LEVEL : Script.OLD_LEVEL;
    for (History newer : guards.has(CHECKPOINT_EXTENDS) ? forks.from(own) : forks.all()) {
      if (newer.size() > own.size() && newer.floor() >= lowest) {
        store("stores", newer);
      }
    }
  }

  private void storePrefix() {
    if (!guards.has(PREFIX_IS_NOT_STORED)) {
      prefixes(List.of(witness)).forEach(prefix -> store("anchors and stores", prefix));
    }
  }

  private void takeOver() {
    List<Witness> set = state.terms().get(term);
    for (History stated : prefixes(set)) {
      if (guards.pass(TAKEOVER_IS_NO_SHORTER, stated.size() >= own.size())
          && guards.pass(TAKEOVER_KEEPS_FLOOR, stated.floor() >= own.floor())
          && model.quorums().isProven(set, stated)) {
        store("takes over", stated);
      }
    }
  }

  private void store(String how, History next) {
    if (next != own) {
      add(become(witness.storing(next)), how, next);
    }
  }

  private void demandFloor() {
    if (model.scenario().has(Option.FLOOR_DEMAND) && !witness.demandsFloor()) {
      add(become(witness.demandingFloor()), "is told to demand the floor, at", own);
    }
  }

  private void rollBack() {
    if (model.scenario().has(Option.ROLLBACK) && !state.rolledBack()) {
      for (History earlier : prefixes(List.of(witness))) {
        add(become(witness.storing(earlier)).afterRollback(), "is rolled back to", earlier);
      }
    }
  }

  private void stop() {
    if (guards.has(ROLLED_BACK_WITNESS_STOPS) && witness.longestHeld() > own.size()) {
      add(become(witness.with(Status.STOPPED)), "stops at a statement of its own beyond", own);
    }
  }

  /** Returns each checkpoint that one of these witnesses has made a statement of. */
  private Set<History> prefixes(List<Witness> witnesses) {
    var found = new LinkedHashSet<History>();
    for (Witness other : witnesses) {
      for (History held : other.everHeld()) {
        for (int point = model.start().size(); point <= held.size(); point++) {
          found.add(held.through(point));
        }
      }
    }
    return found;
  }

  private State become(Witness next) {
    return state.with(term, index, next);
  }

  private void add(State next, String what, History history) {
    steps.add(new Step(next, () -> name(term, index) + " " + what + " " + history));
  }
}
