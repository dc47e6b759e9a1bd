package org.apache.zookeeper.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.apache.jute.Record;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.txn.MultiTxn;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.connection.RecordWriter;

/** What ZooKeeper keeps to its package, or to one class, and SecureKeeper has to look at. */
final class SecureKeeperInternals {
  private SecureKeeperInternals() {}

  /** A node's Stat once all that has been prepared is applied; null if it is absent then. */
  static @Nullable StatPersisted statUnderWay(ZooKeeperServer server, String path) {
    synchronized (server.outstandingChanges) {
      ZooKeeperServer.ChangeRecord change = server.outstandingChangesForPath.get(path);
      DataNode node = server.getZKDatabase().getNode(path);
      return change != null ? change.stat : node != null ? node.stat : null;
    }
  }

  /** The number that the next sequential child will get. */
  static int nextNumberUnder(ZooKeeperServer server, String parent) {
    StatPersisted stat = statUnderWay(server, parent);
    return stat == null ? 0 : stat.getCversion();
  }

  /** About as many as the log will have for it. */
  static long bytesOf(@Nullable Record txn) {
    if (txn instanceof MultiTxn multi) {
      return multi.getTxns().stream().mapToLong(part -> part.getData().length).sum();
    }
    try {
      return RecordWriter.serialize(txn).length;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The request that {@code connection} is handing to ZooKeeper on this very thread. */
  static byte[] lastRequestOf(NettyServerCnxn connection) {
    try {
      Field request = NettyServerCnxn.class.getDeclaredField("bb");
      request.setAccessible(true);
      return ((ByteBuffer) request.get(connection)).array();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the ZooKeeper that SecureKeeper was built for", e);
    }
  }
}
