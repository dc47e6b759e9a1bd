package org.securekeeper.model;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.securekeeper.model.Entry.Outcome;
import org.securekeeper.model.Entry.Write;

/** What the clients have sent and been told so far. Nothing here depends on a guard. */
final class Observations {
  /** The reply to a read or a write. */
  record Answer(int connection, int request, Outcome outcome, View view) {
    int changes() {
      return view.changes().size();
    }

    boolean precedes(Answer other) {
      return connection == other.connection && request < other.request;
    }

    boolean showsWriteOf(Answer other) {
      return view.shows(other.connection, other.request);
    }
  }

  private final Scenario scenario;
  private final State state;
  private final List<Answer> answers = new ArrayList<>();

  Observations(Scenario scenario, State state) {
    this.scenario = scenario;
    this.state = state;
    for (int index = 0; index < state.connections().size(); index++) {
      for (int request = 1; request < state.connection(index).sent(); request++) {
        var reply = exchange(index, request).reply();
        if (reply.isPresent()) {
          answers.add(new Answer(index, request, reply.get().outcome(), reply.get().view()));
        }
      }
    }
  }

  Scenario scenario() {
    return scenario;
  }

  boolean any(Predicate<Answer> condition) {
    return answers.stream().anyMatch(condition);
  }

  /** Tries every ordered pair of answers, and each answer with itself. */
  boolean anyTwo(BiPredicate<Answer, Answer> condition) {
    return any(one -> any(other -> condition.test(one, other)));
  }

  /** Tries each write that an answer shows to have taken effect, with all that came before it. */
  boolean anyWrite(BiPredicate<List<Entry>, Write> condition) {
    for (Answer answer : answers) {
      List<Entry> entries = answer.view().entries();
      for (int i = 0; i < entries.size(); i++) {
        if (entries.get(i) instanceof Write write
            && write.changesTree()
            && condition.test(entries.subList(0, i), write)) {
          return true;
        }
      }
    }
    return false;
  }

  int mostChangesShown() {
    return answers.stream().mapToInt(Answer::changes).max().orElse(0);
  }

  Exchange exchange(int connection, int request) {
    return state.connection(connection).exchanges().get(request);
  }

  Exchange exchange(Write write) {
    return exchange(write.intent().connection(), write.intent().request());
  }

  boolean isWrite(Answer answer) {
    return scenario.script(answer.connection()).requests().get(answer.request()).isWrite();
  }

  boolean isAcknowledged(Answer answer) {
    return isWrite(answer) && answer.outcome() == Outcome.DONE;
  }

  boolean isRevoked(int connection) {
    return scenario.script(connection).level() == Script.OLD_LEVEL;
  }

  /** Returns the entry that ends the session which a connection's client was given. */
  Entry endOfSession(int connection) {
    return new Entry.End(state.connection(scenario.firstOfClient(connection)).openedAt());
  }

  /** Tells whether the owner, by asking the witnesses, would find the new floor at any of them. */
  boolean aWitnessHasTheFloor() {
    return state.terms().stream().flatMap(List::stream).anyMatch(Witness::hasHeldNewFloor);
  }
}
