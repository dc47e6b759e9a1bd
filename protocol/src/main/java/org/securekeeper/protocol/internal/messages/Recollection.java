package org.securekeeper.protocol.internal.messages;

import java.util.List;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * What a replica tells the owner before it is provisioned, so that the owner can notice a mistake
 * on its own side.
 *
 * @param time by the host's clock, in seconds since 1970
 * @param deposit the one that came with the last bundle; empty if there is none
 */
public record Recollection(long time, byte[] deposit) {
  /** The whole answer, with its length. */
  public byte[] encode() {
    return Messages.encode(Messages.OK, List.of(new WireWriter().u64(time).toBytes(), deposit));
  }

  /** Reads an answer that has lost its length. */
  public static Recollection decode(byte[] answer)
      throws RefusedException, MalformedMessageException {
    List<byte[]> values = Messages.openAnswer(answer, 2);
    return new Recollection(new WireReader(values.get(0)).u64(), values.get(1));
  }
}
