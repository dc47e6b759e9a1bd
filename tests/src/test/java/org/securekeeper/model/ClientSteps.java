package org.securekeeper.model;

import java.util.List;
import java.util.Optional;
import org.securekeeper.model.Script.Request;

/**
 * What a client can send next on one connection.
 *
 * <p>A client waits for no reply. A request behind the connect counts as sent when the entry
 * enclave passes it on, since sending it earlier changes nothing else, and the promises ask most of
 * the latest moment. A read has no intent, so it goes with the request before it.
 */
record ClientSteps(Model model, State state, int index) {
  List<Step> list() {
    int request = state.connection(index).sent();
    if (request == 0) {
      return mayConnect() ? List.of(connect()) : List.of();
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

  private Step connect() {
    int known = new Observations(model.scenario(), state).mostChangesShown();
    return send(new Exchange(known, false, false, Optional.empty()), "");
  }

  private Step write() {
    boolean provisioned = model.quorums().isProvisioned(state);
    boolean demanded = model.quorums().isDemanded(state);
    return send(
        new Exchange(0, provisioned, demanded, Optional.empty()),
        provisioned ? ", after provisioning has succeeded" : "");
  }

  private Step send(Exchange exchange, String when) {
    int request = state.connection(index).sent();
    Connection next = withReads(model.scenario().script(index), state.connection(index), exchange);
    return new Step(
        state.with(index, next),
        () -> Script.name(index, request) + " (" + requests().get(request) + ") is sent" + when);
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
