package org.securekeeper.owner.internal.witness;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.MacPurpose;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A witness's place in one term.
 *
 * @param era the number of its key set
 * @param key that the term's witnesses share with the enclaves
 * @param index from 0, among {@code count} witnesses
 */
record Membership(int era, long term, byte[] key, int index, int count) {
  /** Leaves out the key. */
  @Override
  public String toString() {
    return "witness %d of %d in term %d".formatted(index + 1, count, term);
  }

  WireWriter writeTo(WireWriter out) {
    return out.u32(era).u64(term).bytes(key).u32(index).u32(count);
  }

  static Membership read(WireReader in) throws MalformedMessageException {
    return new Membership(in.u32(), in.u64(), in.bytes(Format.KEY_SIZE), in.u32(), in.u32());
  }

  boolean isLedgers(Checkpoint checkpoint, byte[] mac) {
    return MessageDigest.isEqual(
        mac, Crypto.chain(key, checkpoint.encode(), MacPurpose.CHECKPOINT));
  }

  /** The MAC is of a span that has only the incarnation and its end. */
  byte[] anchor(Checkpoint checkpoint) {
    ByteBuffer span = ByteBuffer.allocate(Format.BLOCK_SIZE + 3 * Long.BYTES).order(LITTLE_ENDIAN);
    span.put(checkpoint.encode(), 0, Format.BLOCK_SIZE).putLong(0).putLong(checkpoint.size());
    return Crypto.chain(key, span.array(), MacPurpose.ANCHOR, index);
  }
}
