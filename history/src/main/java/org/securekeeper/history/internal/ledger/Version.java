package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.securekeeper.protocol.internal.Format;

/** A value that a node has had, as an {@code sk_version} describes it. */
public record Version(byte[] bytes) {
  public static final int SIZE = 88;

  private long number(int at) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong(Format.BLOCK_SIZE + at * Long.BYTES);
  }

  /** When its node was made. */
  public long created() {
    return number(0);
  }

  /** When it was written. */
  public long zxid() {
    return number(1);
  }

  /** The same by the leader's clock, in milliseconds since 1970. */
  public long time() {
    return number(4);
  }

  /** Whether a stored payload claims to be this one. Decrypting it shows whether it is. */
  public boolean names(byte[] payload) {
    int end = Records.NONCE_AT + Format.BLOCK_SIZE;
    return payload.length >= end
        && Arrays.equals(payload, Records.NONCE_AT, end, bytes, 0, Format.BLOCK_SIZE);
  }
}
