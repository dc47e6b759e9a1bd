package org.securekeeper.owner.internal.witness;

import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** All that a witness needs of a history to follow it further. */
record Tip(Checkpoint checkpoint, Frontier frontier) {
  long size() {
    return checkpoint.size();
  }

  WireWriter writeTo(WireWriter out) {
    frontier.writeTo(out.bytes(checkpoint.encode()));
    return out;
  }

  static Tip read(WireReader in) throws MalformedMessageException {
    Checkpoint checkpoint = Checkpoint.read(in);
    return new Tip(checkpoint, Frontier.read(in, checkpoint.size()));
  }
}
