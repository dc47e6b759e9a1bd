package org.securekeeper.history.internal.witness;

import java.util.List;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A replica's request to have a checkpoint anchored.
 *
 * @param mac the ledger's, of the checkpoint
 * @param digests those that lead up to it
 * @param statements of witnesses, in case the receiver lacks what came before the digests
 */
public record Submission(
    Checkpoint checkpoint, byte[] mac, Backlog.Digests digests, List<byte[]> statements) {
  /** Of the checkpoint and its MAC, which come first. */
  public static final int HEAD_SIZE = Checkpoint.SIZE + Format.BLOCK_SIZE;

  private static final int STATEMENTS_MAX = 8;

  public byte[] encode() {
    return new WireWriter()
        .bytes(checkpoint.encode())
        .bytes(mac)
        .sized(WireWriter.join(statements))
        .bytes(digests.joined())
        .toBytes();
  }

  public static Submission read(WireReader in) throws MalformedMessageException {
    Checkpoint checkpoint = Checkpoint.read(in);
    byte[] mac = in.bytes(Format.BLOCK_SIZE);
    List<byte[]> statements = WireReader.split(in.sized(), STATEMENTS_MAX);
    byte[] digests = in.rest();
    int count = digests.length / Format.HASH_SIZE;
    if (digests.length % Format.HASH_SIZE != 0 || checkpoint.size() < count) {
      throw new MalformedMessageException("the digests do not fit the checkpoint");
    }
    return new Submission(
        checkpoint, mac, new Backlog.Digests(checkpoint.size() - count, digests), statements);
  }
}
