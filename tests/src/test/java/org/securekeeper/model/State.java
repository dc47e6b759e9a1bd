package org.securekeeper.model;

import java.util.ArrayList;
import java.util.List;

/**
 * The whole system at one moment. The ledgers are not here, for the reason that {@link Forks}
 * gives.
 *
 * @param terms the witnesses of each term so far
 * @param rolledBack whether the one rollback that a scenario may allow has happened
 */
record State(List<Connection> connections, List<List<Witness>> terms, boolean rolledBack) {
  Connection connection(int index) {
    return connections.get(index);
  }

  State with(int index, Connection connection) {
    return new State(Lists.with(connections, index, connection), terms, rolledBack);
  }

  State with(int term, int index, Witness witness) {
    List<Witness> set = Lists.with(terms.get(term), index, witness);
    return new State(connections, Lists.with(terms, term, set), rolledBack);
  }

  State withTerms(List<List<Witness>> next) {
    return new State(connections, next, rolledBack);
  }

  State afterRollback() {
    return new State(connections, terms, true);
  }

  /** Returns one state for all that differ only in which witness of a term is which. */
  State withWitnessesSorted() {
    var sorted = new ArrayList<List<Witness>>(terms.size());
    for (List<Witness> set : terms) {
      var copy = new ArrayList<>(set);
      copy.sort(Witness.ORDER);
      sorted.add(copy);
    }
    return withTerms(sorted);
  }
}
