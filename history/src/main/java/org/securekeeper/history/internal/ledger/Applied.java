package org.securekeeper.history.internal.ledger;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.securekeeper.protocol.internal.Format;

/** What the ledger says when it has accepted an entry. */
public record Applied(Checkpoint checkpoint, byte[] answer) {
  private static final int WITNESS_MAC_AT = Checkpoint.SIZE + Format.BLOCK_SIZE;
  private static final int VOUCHER_AT = WITNESS_MAC_AT + Format.BLOCK_SIZE;
  private static final int EFFECTS_AT = VOUCHER_AT + Voucher.SIZE;

  public static Applied of(byte[] answer) {
    return new Applied(Checkpoint.at(answer), answer);
  }

  public Seal seal() {
    return new Seal(checkpoint, Arrays.copyOfRange(answer, Checkpoint.SIZE, WITNESS_MAC_AT));
  }

  /** Shows the witnesses that a ledger has made the checkpoint. */
  public byte[] witnessMac() {
    return Arrays.copyOfRange(answer, WITNESS_MAC_AT, VOUCHER_AT);
  }

  /** For the reply to the entry's intent. */
  public Voucher voucher() {
    return Voucher.of(Arrays.copyOfRange(answer, VOUCHER_AT, EFFECTS_AT));
  }

  /** What the history has of {@code entry}: that, and what the ledger has worked out from it. */
  public byte[] withEffects(byte[] entry) {
    int size = answer.length - EFFECTS_AT;
    if (size <= 0) {
      return entry;
    }
    return ByteBuffer.allocate(entry.length + size)
        .put(entry)
        .put(answer, EFFECTS_AT, size)
        .array();
  }
}
