package org.securekeeper.host.internal.archive;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * A client's request for a receipt or for versions. The entry enclave sends it as a getData of the
 * reserved node, with this behind it.
 *
 * @param zxid of the receipt or version; negative for a list of versions
 * @param path the stored one; empty for a receipt
 */
public record Inquiry(long zxid, String path) {
  private static final byte[] START =
      new WireWriter().sized(Envelope.RESERVED.getBytes(UTF_8)).bytes(new byte[1]).toBytes();

  /** Null if the body of a getData is no inquiry. */
  public static @Nullable Inquiry in(byte[] body) {
    int pathAt = START.length + Long.BYTES;
    if (body.length < pathAt || !Arrays.equals(body, 0, START.length, START, 0, START.length)) {
      return null;
    }
    return new Inquiry(
        ByteBuffer.wrap(body).order(LITTLE_ENDIAN).getLong(START.length),
        new String(body, pathAt, body.length - pathAt, UTF_8));
  }

  public boolean isForReceipt() {
    return path.isEmpty();
  }
}
