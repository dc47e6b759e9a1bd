package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What an entry enclave, or the owner, wants to have in the history. The host can read its head,
 * and cannot check its MAC. enclaves/common/history/history.h says what the numbers mean.
 */
public record Intent(int type, int level, long cited, long number, byte[] bytes) {
  private static final int HEAD_SIZE = 24;

  /** Of one that has no step, as the owner's. */
  public static final int SIZE_MIN = HEAD_SIZE + Format.BLOCK_SIZE;

  /** Of the one in front of a connect request, with its length. */
  public static final int OPEN_SIZE = SIZE_MIN + Format.BLOCK_SIZE + Integer.BYTES;

  /** Null if {@code bytes} are too few. */
  public static @Nullable Intent of(byte[] bytes) {
    ByteBuffer head = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    return bytes.length < SIZE_MIN
        ? null
        : new Intent(head.getInt(), head.getInt(), head.getLong(), head.getLong(), bytes);
  }

  /** The intent at the end of a request's body, where its length follows it; or null. */
  public static @Nullable Intent behind(byte @Nullable [] body) {
    if (body == null || body.length < Integer.BYTES) {
      return null;
    }
    int end = body.length - Integer.BYTES;
    int size = ByteBuffer.wrap(body).getInt(end);
    return size < 0 || size > end ? null : of(Arrays.copyOfRange(body, end - size, end));
  }

  /** The owner's order to raise the floor, without its MAC. */
  public static byte[] floorHead(int level) {
    return ByteBuffer.allocate(HEAD_SIZE)
        .order(LITTLE_ENDIAN)
        .putInt(IntentType.FLOOR)
        .putInt(level)
        .array();
  }

  /** As it ends a request's body. */
  public byte[] asTrailer() {
    return new WireWriter().bytes(bytes).u32(bytes.length).toBytes();
  }
}
