package org.securekeeper.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All the histories that the host can bring a ledger to, with the entries that it holds.
 *
 * <p>The host can start an incarnation from any seal, and feed it those entries in any order, as
 * often as it likes, leaving any out. No one else notices until it uses the result. So a state does
 * not list the incarnations: the host has one for each of these histories, with all its vouchers.
 * That covers two replicas, and any number of clones and restarts.
 */
final class Forks {
  private final Ledger ledger;
  private final History start;
  private final int maxSize;
  private final List<Entry> held;
  private final Map<History, List<History>> extensions = new HashMap<>();

  Forks(Ledger ledger, History start, int maxSize, List<Entry> held) {
    this.ledger = ledger;
    this.start = start;
    this.maxSize = maxSize;
    this.held = held;
  }

  List<History> all() {
    return from(start);
  }

  /** Returns this history, and each that a ledger can reach from it. */
  List<History> from(History history) {
    List<History> found = extensions.get(history);
    if (found == null) {
      found = new ArrayList<>(List.of(history));
      for (Entry entry : held) {
        if (history.size() < maxSize && ledger.accepts(history, entry)) {
          found.addAll(from(history.with(entry)));
        }
      }
      extensions.put(history, found);
    }
    return found;
  }

  /** Returns all that an incarnation which has reached this history has been, or can yet be. */
  List<History> through(History history) {
    var found = new ArrayList<History>();
    for (int point = start.size(); point < history.size(); point++) {
      found.add(history.through(point));
    }
    found.addAll(from(history));
    return found;
  }
}
