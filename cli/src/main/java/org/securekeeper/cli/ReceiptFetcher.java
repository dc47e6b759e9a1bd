package org.securekeeper.cli;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.securekeeper.client.Receipt;
import org.securekeeper.client.internal.receipt.ProvenWrite;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;

/** Gets one receipt over a session of its own, with the TLS that this process has installed. */
final class ReceiptFetcher {
  private static final int CONNECT_SECONDS = 15;
  private static final int REPLY_SECONDS = 30;

  /** Also the time that the client shares out among the replicas that it tries. */
  private static final int SESSION_MILLIS = 15_000;

  /** The reply has a header and a Stat besides. */
  private static final int MAX_REPLY_BYTES = ProvenWrite.MAX_RECEIPT_BYTES + 1024;

  private ReceiptFetcher() {}

  static byte[] fetch(String servers, long zxid) throws IOException, InterruptedException {
    CountDownLatch connected = new CountDownLatch(1);
    ZooKeeper zooKeeper = open(servers, connected);
    try {
      if (!connected.await(CONNECT_SECONDS, TimeUnit.SECONDS)) {
        throw new UnreachableException(
            ("Cannot connect to %s within %d seconds. Check --server, and that the client's"
                    + " credentials are this deployment's. `securekeeper shell` logs each attempt.")
                .formatted(servers, CONNECT_SECONDS),
            new TimeoutException());
      }
      return Receipt.fetch(zooKeeper, zxid);
    } catch (KeeperException e) {
      throw explained(e, "0x" + Long.toHexString(zxid));
    } finally {
      close(zooKeeper);
    }
  }

  private static ZooKeeper open(String servers, CountDownLatch connected) throws IOException {
    String refusal = "--server takes HOST:PORT,... without a chroot, not '" + servers + "'.";
    if (servers.contains("/")) {
      throw new BadInputException(refusal);
    }
    // Jute reads only the system property, and only once.
    System.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
    ZKClientConfig config = new ZKClientConfig();
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, Integer.toString(REPLY_SECONDS * 1000));
    try {
      return new ZooKeeper(
          servers,
          SESSION_MILLIS,
          event -> {
            if (event.getState() == KeeperState.SyncConnected) {
              connected.countDown();
            }
          },
          config);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(refusal, e);
    }
  }

  /** Closing waits for the replica, so one without a connection is left to the process's end. */
  private static void close(ZooKeeper zooKeeper) throws InterruptedException {
    if (zooKeeper.getState().isConnected()) {
      zooKeeper.close();
    }
  }

  private static IOException explained(KeeperException failure, String zxid) {
    return switch (failure.code()) {
      case NONODE ->
          new RefusedException(
              "No successful write has zxid " + zxid + ", or it has left the archive.");
      case NOAUTH ->
          new RefusedException(
              "Only the writer, or an admin of its paths, may have the receipt of "
                  + zxid
                  + ". A deployment that is not verified has no receipts.");
      case DATAINCONSISTENCY ->
          new RefusedException(
              "This replica's archive lacks zxid " + zxid + ". Ask another, with --server.");
      case CONNECTIONLOSS, SESSIONEXPIRED, REQUESTTIMEOUT, OPERATIONTIMEOUT ->
          new UnreachableException(
              "The replica did not answer. Try again, or ask another with --server.", failure);
      default ->
          new RefusedException(
              "The replica refused the receipt of " + zxid + " with " + failure.code() + ".");
    };
  }
}
