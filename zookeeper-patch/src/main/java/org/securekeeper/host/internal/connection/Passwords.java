package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.function.LongFunction;

/**
 * A session's password in a verified deployment: the first half of ZooKeeper's, then the zxid of
 * the session's first open. These change connect messages, with their lengths in front, in place.
 */
public final class Passwords {
  private static final int SIZE = 16;
  private static final int HALF = 8;
  private static final int REQUEST_SESSION_AT = 20;
  private static final int REQUEST_PASSWORD_AT = 32;
  private static final int REPLY_SESSION_AT = 12;
  private static final int REPLY_PASSWORD_AT = 24;

  private Passwords() {}

  /** Gives ZooKeeper its own second half. The gate checks the client's. */
  public static void restore(ByteBuf request, LongFunction<byte[]> passwordOf) {
    if (request.getInt(REQUEST_PASSWORD_AT - Integer.BYTES) == SIZE) {
      byte[] own = passwordOf.apply(request.getLong(REQUEST_SESSION_AT));
      request.setBytes(REQUEST_PASSWORD_AT + HALF, own, HALF, HALF);
    }
  }

  /** Whether the reply says that the session has expired. */
  public static boolean isExpiry(ByteBuffer reply) {
    return reply.getLong(REPLY_SESSION_AT) == 0;
  }

  /** Makes it say so, by clearing the timeout, the session and the password. */
  public static void expire(ByteBuffer reply) {
    reply.putInt(REPLY_SESSION_AT - Integer.BYTES, 0).putLong(REPLY_SESSION_AT, 0);
    reply.put(REPLY_PASSWORD_AT, new byte[SIZE]);
  }

  public static void setBirth(ByteBuffer reply, long zxid) {
    reply.putLong(REPLY_PASSWORD_AT + HALF, Long.reverseBytes(zxid));
  }
}
