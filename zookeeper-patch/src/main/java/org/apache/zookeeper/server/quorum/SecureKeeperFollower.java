package org.apache.zookeeper.server.quorum;

import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * A follower that sends the leader its clients' writes in batches. Stock flushes each by itself.
 */
final class SecureKeeperFollower extends Follower {
  /** The most requests that pass before the writes among them are sent. */
  private static final int BATCH = 64;

  SecureKeeperFollower(QuorumPeer peer, FollowerZooKeeperServer server) {
    super(peer, server);
  }

  @Override
  void writePacket(QuorumPacket packet, boolean flush) throws IOException {
    if (Thread.currentThread() instanceof FollowerRequestProcessor forwarder
        && forwarder.queuedRequests instanceof Backlog backlog) {
      backlog.unsent = true;
      super.writePacket(packet, false);
    } else {
      super.writePacket(packet, flush);
    }
  }

  /** The queue of the processor that forwards writes. It flushes before that processor waits. */
  @SuppressWarnings("serial")
  static final class Backlog extends LinkedBlockingQueue<Request> {
    private final FollowerZooKeeperServer server;
    private boolean unsent;
    private int passed;

    Backlog(FollowerZooKeeperServer server) {
      this.server = server;
    }

    @Override
    public Request take() throws InterruptedException {
      if (unsent && (isEmpty() || ++passed == BATCH)) {
        unsent = false;
        passed = 0;
        flush(server.getFollower());
      }
      return super.take();
    }

    @SuppressWarnings("NullAway") // ZooKeeper takes null for no packet
    private static void flush(@Nullable Follower follower) {
      if (follower == null) {
        return; // it has stopped following
      }
      try {
        follower.writePacketNow(null, true);
      } catch (IOException e) {
        LOG.warn("Closing the connection to the leader, which takes no more requests", e);
        follower.closeSocket();
      }
    }
  }
}
