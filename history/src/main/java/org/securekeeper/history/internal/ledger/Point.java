package org.securekeeper.history.internal.ledger;

import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** A history at one size: all that is needed to follow it further, and to give its root. */
public record Point(long size, byte[] head, Frontier frontier) {
  public static Point of(Tip tip) {
    return new Point(tip.size(), tip.checkpoint().head(), tip.frontier());
  }

  /** {@code digests} has the next entry's at {@code offset}. */
  public Point next(byte[] digests, int offset) {
    return with(Checkpoint.nextHead(head, digests, offset));
  }

  /** The next point, whose head is known. */
  public Point with(byte[] nextHead) {
    return new Point(size + 1, nextHead, frontier.adding(nextHead, size));
  }

  public WireWriter writeTo(WireWriter out) {
    frontier.writeTo(out.u64(size).bytes(head));
    return out;
  }

  public static Point read(WireReader in) throws MalformedMessageException {
    long size = in.u64();
    if (size < 0) {
      throw new MalformedMessageException("a history has a negative size");
    }
    return new Point(size, in.bytes(Format.HASH_SIZE), Frontier.read(in, size));
  }
}
