package org.securekeeper.protocol.internal.messages;

import java.util.List;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * How full a replica's entry enclaves are.
 *
 * @param places for how many clients {@code maxEnclaves} has room; 0 if the replica does not say
 */
public record Occupancy(int clients, int places) {
  public static final Occupancy UNKNOWN = new Occupancy(0, 0);

  /** Whether the replica has said. Those of earlier releases do not. */
  public boolean isKnown() {
    return places > 0;
  }

  /** Whether the next client would be refused. */
  public boolean isFull() {
    return isKnown() && clients >= places;
  }

  /** The whole answer, with its length. */
  public byte[] encode() {
    return Messages.encode(
        Messages.OK, List.of(new WireWriter().u32(clients).u32(places).toBytes()));
  }

  /**
   * Reads an answer that has lost its length. A refusal, or the {@link StatusReport} with which an
   * earlier release answers, is {@link #UNKNOWN}. A later release may add to the end of the value.
   */
  public static Occupancy decode(byte[] answer) throws MalformedMessageException {
    try {
      WireReader counts = new WireReader(Messages.openAnswer(answer, 1).get(0));
      return new Occupancy(counts.u32(), counts.u32());
    } catch (RefusedException earlierRelease) {
      return UNKNOWN;
    }
  }
}
