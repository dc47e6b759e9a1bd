package org.securekeeper.model;

import java.util.Optional;
import org.securekeeper.model.Entry.Outcome;

/**
 * A request that a client has sent, and the reply if it got one. The promises are about these
 * alone. So that fewer states differ, each kind of request notes only what a promise asks about it.
 *
 * @param changesKnown for a connect, the most changes that any client had been shown before it
 * @param afterProvision for a write, whether provisioning had succeeded before it
 * @param afterDemand for a write, whether a majority of witnesses demanded the floor before it
 */
record Exchange(
    int changesKnown, boolean afterProvision, boolean afterDemand, Optional<Reply> reply) {
  static final Exchange UNANSWERED = new Exchange(0, false, false, Optional.empty());

  record Reply(Outcome outcome, View view) {
    static final Reply CONNECTED = new Reply(Outcome.DONE, View.NOTHING);
  }

  Exchange answered(Reply answer) {
    return new Exchange(changesKnown, afterProvision, afterDemand, Optional.of(answer));
  }
}
