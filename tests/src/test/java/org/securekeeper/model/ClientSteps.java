package org.securekeeper.model;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.securekeeper.model.Script.Request;

/**
 * What a client can send next on one connection.
 *
 * <p>A client waits for no reply. A request behind the connect counts as sent when the entry
 * enclave passes it on, since sending it earlier changes nothing else, and the promises ask most of
 * the latest moment. A read has no intent, so it goes with the request before it.
 */
record ClientSteps(Model model, State state, Forks forks, int index) {
  List<Step> list() {
    int request = state.connection(index).sent();
    if (request == 0) {
      return mayConnect() ? connects() : List.of();
    }
    boolean mayWrite = state.connection(index).isOpen() && request < requests().size();
    return mayWrite ? List.of(write()) : List.of();
  }

  /** To resume a session, a client needs the password, and takes its connections in turn. */
  private boolean mayConnect() {
    Scenario scenario = model.scenario();
    for (int earlier = 0; earlier < index; earlier++) {
      if (scenario.supersedes(index, earlier) && state.connection(earlier).sent() == 0) {
        return false;
      }
    }
    int first = scenario.firstOfClient(index);
    return first == index || state.connection(first).isAnswered(0);
  }

  /**
   * The host may take the greeting from any history. For an open that starts a session, the
   * shortest leaves it the most freedom, so no other is tried.
   */
  private List<Step> connects() {
    int known = new Observations(model.scenario(), state).mostChangesShown();
    var exchange = new Exchange(known, false, false, Optional.empty());
    Connection connection = state.connection(index);
    if (model.scenario().firstOfClient(index) == index) {
      return List.of(send(connection, exchange, () -> ""));
    }
    return forks.all().stream()
        .map(from -> send(connection.greetedBy(from), exchange, () -> ", greeted by " + from))
        .toList();
  }

  private Step write() {
    boolean provisioned = model.quorums().isProvisioned(state);
    boolean demanded = model.quorums().isDemanded(state);
    return send(
        state.connection(index),
        new Exchange(0, provisioned, demanded, Optional.empty()),
        () -> provisioned ? ", after provisioning has succeeded" : "");
  }

  private Step send(Connection connection, Exchange exchange, Supplier<String> how) {
    int request = connection.sent();
    Connection next = withReads(model.scenario().script(index), connection, exchange);
    return new Step(
        state.with(index, next),
        () ->
            Script.name(index, request) + " (" + requests().get(request) + ") is sent" + how.get());
  }

  /** Sends a request, and the reads that follow it in the script. */
  static Connection withReads(Script script, Connection connection, Exchange exchange) {
    Connection next = connection.sending(exchange);
    while (next.sent() < script.requests().size()
        && script.requests().get(next.sent()) == Request.READ) {
      next = next.sending(Exchange.UNANSWERED);
    }
    return next;
  }

  private List<Request> requests() {
    return model.scenario().script(index).requests();
  }
}
