package org.securekeeper.history.internal.ledger;

import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** All that a witness needs of a history to follow it further. */
public record Tip(Checkpoint checkpoint, Frontier frontier) {
  public long size() {
    return checkpoint.size();
  }

  public WireWriter writeTo(WireWriter out) {
    frontier.writeTo(out.bytes(checkpoint.encode()));
    return out;
  }

  public static Tip read(WireReader in) throws MalformedMessageException {
    Checkpoint checkpoint = Checkpoint.read(in);
    return new Tip(checkpoint, Frontier.read(in, checkpoint.size()));
  }
}
