package org.securekeeper.model;

import static org.securekeeper.model.Guard.ANCHORS_OF_INCARNATION;
import static org.securekeeper.model.Guard.ANCHORS_OF_MAJORITY;
import static org.securekeeper.model.Guard.ANCHORS_OF_ONE_TERM;
import static org.securekeeper.model.Guard.PREFIX_MATCHES;
import static org.securekeeper.model.Guard.PROVISION_WAITS_FOR_MAJORITY;
import static org.securekeeper.model.Guard.SHORTEST_STATEMENT;
import static org.securekeeper.model.Guard.STATEMENTS_OF_MAJORITY;
import static org.securekeeper.model.Guard.STATEMENTS_OF_ONE_INCARNATION;

import java.util.List;
import java.util.function.Predicate;

/** What the host can prove with the anchors and statements that it has collected. */
record Quorums(int majority, Guards guards) {
  /** The host may give an entry enclave the bundle of any term, so each term's anchors count. */
  boolean isAnchored(State state, History history) {
    int anchors = 0;
    for (List<Witness> set : state.terms()) {
      int inTerm = count(set, witness -> hasAnchored(witness, history));
      anchors = guards.has(ANCHORS_OF_ONE_TERM) ? Math.max(anchors, inTerm) : anchors + inTerm;
    }
    return anchors >= needed(ANCHORS_OF_MAJORITY);
  }

  /** Tells whether statements let a witness take over a checkpoint that one of them repeats. */
  boolean isProven(List<Witness> set, History checkpoint) {
    return count(set, witness -> supports(witness, checkpoint)) >= needed(STATEMENTS_OF_MAJORITY);
  }

  /** Provisioning succeeds as early as it can, and need not hear the witnesses at one moment. */
  boolean isProvisioned(State state) {
    return inSomeTerm(state, needed(PROVISION_WAITS_FOR_MAJORITY), Witness::hasHeldNewFloor);
  }

  boolean isDemanded(State state) {
    return inSomeTerm(state, majority, Witness::demandsFloor);
  }

  private boolean hasAnchored(Witness witness, History history) {
    boolean sizeSuffices = !guards.has(PREFIX_MATCHES) || !guards.has(ANCHORS_OF_INCARNATION);
    return sizeSuffices ? witness.longestHeld() >= history.size() : witness.hasHeld(history);
  }

  private boolean supports(Witness witness, History checkpoint) {
    if (!guards.has(STATEMENTS_OF_ONE_INCARNATION)) {
      return witness.longestHeld() >= checkpoint.size();
    }
    return witness.hasHeld(checkpoint)
        || (!guards.has(SHORTEST_STATEMENT) && checkpoint.contains(witness.checkpoint()));
  }

  private int needed(Guard asksForMajority) {
    return guards.has(asksForMajority) ? majority : 1;
  }

  private static boolean inSomeTerm(State state, int needed, Predicate<Witness> condition) {
    return state.terms().stream().anyMatch(set -> count(set, condition) >= needed);
  }

  private static int count(List<Witness> set, Predicate<Witness> condition) {
    int count = 0;
    for (Witness witness : set) {
      count += condition.test(witness) ? 1 : 0;
    }
    return count;
  }
}
