package org.securekeeper.history.internal.witness;

import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A witness's answer to a {@link Submission}. The host can check none of it.
 *
 * @param anchor the MAC for entry enclaves; empty unless the checkpoint is anchored
 * @param statement the same for other witnesses
 */
public record Ruling(Verdict verdict, WitnessStatus status, byte[] anchor, byte[] statement) {
  /** The order is part of the protocol. */
  public enum Verdict {
    ANCHORED,
    /** The witness lacks entries from before the digests. */
    BEHIND,
    /** The witness is further on, and no longer knows the head at that size. */
    AHEAD,
    /** The witness has another history. */
    FORK,
    BELOW_FLOOR,
    /** The MAC is not under the key of the witness's term. */
    FOREIGN,
    /** The status says why. */
    NOT_SERVING
  }

  public static Ruling refusing(Verdict verdict, WitnessStatus status) {
    return new Ruling(verdict, status, new byte[0], new byte[0]);
  }

  public byte[] encode() {
    return new WireWriter()
        .u32(Codes.of(verdict))
        .bytes(status.encode())
        .sized(anchor)
        .sized(statement)
        .toBytes();
  }

  public static Ruling read(WireReader in) throws MalformedMessageException {
    Ruling ruling =
        new Ruling(Codes.read(in, Verdict.class), WitnessStatus.read(in), in.sized(), in.sized());
    if (ruling.verdict == Verdict.ANCHORED && ruling.anchor.length != Format.BLOCK_SIZE) {
      throw new MalformedMessageException("an anchor has the wrong size");
    }
    return ruling;
  }
}
