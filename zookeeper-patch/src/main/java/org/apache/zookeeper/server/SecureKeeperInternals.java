package org.apache.zookeeper.server;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.apache.zookeeper.data.StatPersisted;
import org.jspecify.annotations.Nullable;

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
