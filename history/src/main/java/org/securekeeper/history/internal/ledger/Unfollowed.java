package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.server.persistence.Util;
import org.apache.zookeeper.server.util.SerializeUtils;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The transactions that came after a tree's seal, where no ledger has followed them. A snapshot has
 * them in one node, each as ZooKeeper logs it.
 */
final class Unfollowed {
  static final String PATH = Envelope.RESERVED + "/later";

  private static final int VERSION = 1;

  private Unfollowed() {}

  @SuppressWarnings("NullAway") // ZooKeeper takes null for no digest
  static byte[] encode(TxnHeader header, Record txn) {
    try {
      return Util.marshallTxnEntry(header, txn, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static TxnLogEntry decode(byte[] one) {
    try {
      return SerializeUtils.deserializeTxn(one);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] join(List<byte[]> all) {
    return new WireWriter().u32(VERSION).bytes(WireWriter.join(all)).toBytes();
  }

  static List<TxnLogEntry> split(byte @Nullable [] joined) throws DamagedFileException {
    String damage = "the snapshot's last transactions are damaged, or need a newer release";
    try {
      WireReader in = new WireReader(joined == null ? new byte[0] : joined);
      if (in.u32() != VERSION) {
        throw new DamagedFileException(damage);
      }
      return WireReader.split(in.rest(), Integer.MAX_VALUE).stream()
          .map(Unfollowed::decode)
          .toList();
    } catch (MalformedMessageException | UncheckedIOException e) {
      throw new DamagedFileException(damage, e);
    }
  }
}
