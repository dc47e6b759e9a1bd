package org.securekeeper.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.securekeeper.model.Entry.Intent;
import org.securekeeper.model.Entry.Open;
import org.securekeeper.model.Entry.Outcome;
import org.securekeeper.model.Exchange.Reply;
import org.securekeeper.model.Scenario.Option;
import org.securekeeper.model.Script.Request;

/** The protocol in one scenario, under some guards: its first state, and the steps from each. */
final class Model {
  private final Scenario scenario;
  private final Guards guards;
  private final Ledger ledger;
  private final Quorums quorums;
  private final State first;
  private final Map<List<Entry>, Forks> forksByEntries = new HashMap<>();
  private final Map<List<Connection>, Forks> forksByConnections = new HashMap<>();

  Model(Scenario scenario, Guards guards) {
    this.scenario = scenario;
    this.guards = guards;
    this.ledger = new Ledger(guards);
    this.quorums = new Quorums(scenario.majority(), guards);
    this.first = firstState();
  }

  Scenario scenario() {
    return scenario;
  }

  Guards guards() {
    return guards;
  }

  Ledger ledger() {
    return ledger;
  }

  Quorums quorums() {
    return quorums;
  }

  State first() {
    return first;
  }

  /** Returns the history that every other one continues. */
  History start() {
    return first.terms().get(0).get(0).checkpoint();
  }

  List<Step> steps(State state) {
    Forks forks = forksByConnections.computeIfAbsent(state.connections(), this::forks);
    var steps = new ArrayList<Step>();
    for (int index = 0; index < state.connections().size(); index++) {
      steps.addAll(new ClientSteps(this, state, forks, index).list());
      steps.addAll(new ReplySteps(this, state, forks, index).list());
    }
    for (int term = 0; term < state.terms().size(); term++) {
      for (int index = 0; index < scenario.witnesses(); index++) {
        steps.addAll(new WitnessSteps(this, state, term, index).list(forks));
      }
    }
    steps.addAll(new TermSteps(this, state).list());
    return steps;
  }

  private State firstState() {
    History history = History.empty();
    var connections = new ArrayList<Connection>();
    for (int index = 0; index < scenario.scripts().size(); index++) {
      var connection = new Connection(List.of(), 0, 0, history.through(0));
      connections.add(connection);
      if (scenario.has(Option.ALREADY_CONNECTED) && scenario.firstOfClient(index) == index) {
        history = history.with(open(connections, index));
        connections.set(
            index,
            ClientSteps.withReads(scenario.script(index), connection, Exchange.UNANSWERED)
                .openedBy(history)
                .answered(0, Reply.CONNECTED, history));
      }
    }
    History start = history;
    connections.replaceAll(each -> new Connection(each.exchanges(), 0, each.openedAt(), start));
    List<Witness> witnesses = Collections.nCopies(scenario.witnesses(), Witness.seededWith(start));
    return new State(connections, List.of(witnesses), false);
  }

  private Forks forks(List<Connection> connections) {
    int maxSize = start().size() + scenario.entries();
    return forksByEntries.computeIfAbsent(
        entries(connections, maxSize), held -> new Forks(ledger, start(), maxSize, held));
  }

  /** Returns each entry that the host can offer: all that was ever sent, and its own. */
  private List<Entry> entries(List<Connection> connections, int maxSize) {
    var held = new ArrayList<Entry>();
    for (int index = 0; index < connections.size(); index++) {
      Connection connection = connections.get(index);
      // The open of a connection that is open from the start is not replayed.
      if (connection.sent() > 0 && first.connection(index).sent() == 0) {
        held.add(open(connections, index));
      }
      for (int request = 1; request < connection.sent(); request++) {
        held.addAll(writes(index, request, connection.openedAt()));
      }
    }
    for (int point = 1; scenario.has(Option.SESSION_ENDS) && point < maxSize; point++) {
      held.add(new Entry.End(point));
    }
    if (scenario.has(Option.NEW_FLOOR)) {
      held.add(new Entry.Floor());
    }
    if (scenario.has(Option.PADDING)) {
      held.add(new Entry.Padding());
    }
    held.add(new Entry.Forgery());
    return held;
  }

  private Open open(List<Connection> connections, int index) {
    int starter = scenario.firstOfClient(index);
    int password =
        starter == index ? Open.NEW_SESSION : ledger.zxid(connections.get(starter).openedAt());
    return new Open(
        index,
        scenario.script(index).level(),
        scenario.sessionId(index),
        password,
        connections.get(index).greeted());
  }

  /** Returns a request's intent with each outcome that the host may claim for it. */
  private List<Entry> writes(int index, int request, int openedAt) {
    Script script = scenario.script(index);
    Request kind = script.requests().get(request);
    if (!kind.isWrite()) {
      return List.of();
    }
    boolean checked = kind == Request.CHECKED_WRITE;
    int number = script.writesBefore(request) + 1;
    var intent = new Intent(index, request, script.level(), openedAt, number, checked);
    var found = new ArrayList<Entry>(List.of(new Entry.Write(intent, Outcome.DONE)));
    if (scenario.has(Option.FAILURES)) {
      found.add(new Entry.Write(intent, Outcome.FAILED));
      if (checked) {
        found.add(new Entry.Write(intent, Outcome.BAD_VERSION));
      }
    }
    return found;
  }
}
