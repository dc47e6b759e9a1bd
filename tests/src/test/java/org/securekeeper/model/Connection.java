package org.securekeeper.model;

import java.util.List;
import org.securekeeper.model.Exchange.Reply;

/**
 * One connection, as its client and its entry enclave know it.
 *
 * @param exchanges the requests of the script that have been sent so far
 * @param greeted the point of its greeting, or 0 if it starts a session
 * @param openedAt the point of its open, or 0 while the enclave does not know it
 * @param position the history of its incarnation, as far as the position, or the greeting until it
 *     is open. An incarnation only moves forward, so each history that continues this one may be
 *     that incarnation's.
 */
record Connection(List<Exchange> exchanges, int greeted, int openedAt, History position) {
  int sent() {
    return exchanges.size();
  }

  boolean isOpen() {
    return openedAt > 0;
  }

  boolean isAnswered(int request) {
    return request < sent() && exchanges.get(request).reply().isPresent();
  }

  Connection sending(Exchange exchange) {
    return new Connection(Lists.plus(exchanges, exchange), greeted, openedAt, position);
  }

  Connection greetedBy(History history) {
    return new Connection(exchanges, history.size(), openedAt, history);
  }

  Connection openedBy(History history) {
    return new Connection(exchanges, greeted, history.size(), history);
  }

  Connection answered(int request, Reply reply, History newPosition) {
    Exchange answered = exchanges.get(request).answered(reply);
    return new Connection(Lists.with(exchanges, request, answered), greeted, openedAt, newPosition);
  }
}
