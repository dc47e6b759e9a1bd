package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.protocol.internal.WireWriter;

/** Writes a committed transaction as the entry that a ledger takes, and that its history hashes. */
public final class Entries {
  private Entries() {}

  public static byte[] of(TxnHeader header, Intent intent, Envelope.Failure failure) {
    return begin(header, failure, intent.bytes(), 0).array();
  }

  /** The end of the header's session with these ephemerals; or, without a session, an expiry. */
  public static byte[] expiring(TxnHeader header, Collection<String> paths) {
    return withPaths(header, new byte[0], paths);
  }

  /** The owner's order to forget the old versions of all paths, as it bears on these. */
  public static byte[] forgetting(TxnHeader header, Intent order, Collection<String> paths) {
    return withPaths(header, order.bytes(), paths);
  }

  private static byte[] withPaths(TxnHeader header, byte[] intent, Collection<String> paths) {
    byte[] joined = WireWriter.join(paths.stream().map(path -> path.getBytes(UTF_8)).toList());
    return begin(header, Envelope.Failure.NONE, intent, joined.length).put(joined).array();
  }

  private static ByteBuffer begin(
      TxnHeader header, Envelope.Failure failure, byte[] intent, int room) {
    return ByteBuffer.allocate(Entry.HEAD_SIZE + Integer.BYTES + intent.length + room)
        .order(LITTLE_ENDIAN)
        .putLong(header.getZxid())
        .putLong(header.getTime())
        .putLong(header.getClientId())
        .putLong(failure.error())
        .putInt(failure.part())
        .putInt(failure.told())
        .order(ByteOrder.BIG_ENDIAN)
        .putInt(intent.length)
        .put(intent);
  }
}
