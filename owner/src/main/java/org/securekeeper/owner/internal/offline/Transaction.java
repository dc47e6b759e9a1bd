package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import org.apache.jute.Record;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.server.persistence.Util;
import org.apache.zookeeper.server.util.SerializeUtils;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a transaction log. It lacks ZooKeeper's digest of the tree, which would not fit the
 * encrypted one.
 */
record Transaction(TxnHeader header, @Nullable Record body) {
  static Transaction parse(byte[] bytes) throws IOException {
    TxnLogEntry entry = SerializeUtils.deserializeTxn(bytes);
    return new Transaction(entry.getHeader(), entry.getTxn());
  }

  @SuppressWarnings("NullAway") // ZooKeeper takes null for both
  byte[] toBytes() throws IOException {
    return Util.marshallTxnEntry(header, body, null);
  }

  long zxid() {
    return header.getZxid();
  }

  /** Whether the zxids show that something is missing in between. Elections can skip epochs. */
  static boolean hasGap(long before, long next) {
    return ZxidUtils.getEpochFromZxid(next) > ZxidUtils.getEpochFromZxid(before)
        ? ZxidUtils.getCounterFromZxid(next) > 1
        : next > before + 1;
  }

  static String gap(long before, long next) {
    return "the logs lack the transactions between 0x%x and 0x%x".formatted(before, next);
  }
}
