package org.securekeeper.history.internal.witness;

import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a witness has.
 *
 * @param era the number of its key set
 * @param demanded the lowest floor that it accepts
 * @param root of the Merkle tree over the history
 */
public record WitnessStatus(
    State state, int era, long term, long demanded, Checkpoint checkpoint, byte[] root) {
  /** The order is part of the stored format. */
  public enum State {
    SERVING,
    /** It anchors nothing more in this term. */
    RETIRED,
    /** It has been shown that it once had more. It anchors nothing, ever again. */
    ROLLED_BACK
  }

  public byte[] encode() {
    return new WireWriter()
        .u32(Codes.of(state))
        .u32(era)
        .u64(term)
        .u64(demanded)
        .bytes(checkpoint.encode())
        .bytes(root)
        .toBytes();
  }

  public static WitnessStatus read(WireReader in) throws MalformedMessageException {
    return new WitnessStatus(
        Codes.read(in, State.class),
        in.u32(),
        in.u64(),
        in.u64(),
        Checkpoint.read(in),
        in.bytes(Format.HASH_SIZE));
  }

  /** Why it anchors nothing for replicas in {@code wanted}. Empty if it does. */
  public String problem(long wanted) {
    if (state == State.ROLLED_BACK) {
      return "its folder was rolled back; replace it";
    }
    if (term != wanted) {
      return "it is in term %d, not %d; run provision".formatted(term, wanted);
    }
    return state == State.RETIRED ? "the owner has retired it" : "";
  }
}
