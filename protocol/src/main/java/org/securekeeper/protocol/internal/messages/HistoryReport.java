package org.securekeeper.protocol.internal.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * What a replica of a verified deployment says of its history. Nothing proves it.
 *
 * @param size how many entries its ledger has
 * @param anchored how many of those it knows a majority of the witnesses to have
 * @param zxid of the last entry
 * @param problem why it serves no client; empty if it does
 */
public record HistoryReport(long size, long anchored, long zxid, long floor, String problem) {
  /** The whole answer, with its length. */
  public byte[] encode() {
    byte[] numbers = new WireWriter().u64(size).u64(anchored).u64(zxid).u64(floor).toBytes();
    return Messages.encode(Messages.OK, List.of(numbers, problem.getBytes(UTF_8)));
  }

  /** Reads an answer that has lost its length. The problem is made safe to print. */
  public static HistoryReport decode(byte[] answer)
      throws RefusedException, MalformedMessageException {
    List<byte[]> values = Messages.openAnswer(answer, 2);
    WireReader numbers = new WireReader(values.get(0));
    return new HistoryReport(
        numbers.u64(),
        numbers.u64(),
        numbers.u64(),
        numbers.u64(),
        Messages.printable(values.get(1)));
  }
}
