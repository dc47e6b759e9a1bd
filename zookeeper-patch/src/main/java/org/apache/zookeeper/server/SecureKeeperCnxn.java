package org.apache.zookeeper.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.cert.Certificate;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxn.DisconnectReason;
import org.apache.zookeeper.server.auth.AuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.RecordWriter;
import org.securekeeper.host.internal.connection.ReplyQueue;
import org.securekeeper.host.internal.connection.Turns;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.pipeline.Caller;
import org.securekeeper.host.internal.pipeline.InFlight;

/** Stock's connection, but its replies go through a queue. Stock flushes each by itself. */
class SecureKeeperCnxn extends NettyServerCnxn
    implements EnclaveTls.Client, ReplyQueue.Source, Caller {
  private final ReplyQueue replies;
  private final InFlight inFlight = new InFlight();
  private final EventLoop eventLoop;
  private final Metrics metrics;
  private boolean receiving; // on the event loop

  @SuppressWarnings("NullAway") // ZooKeeper takes null while it does not serve
  SecureKeeperCnxn(
      Channel channel,
      @Nullable ZooKeeperServer server,
      NettyServerCnxnFactory factory,
      Metrics metrics,
      Turns turns) {
    super(channel, server, factory);
    this.metrics = metrics;
    this.eventLoop = channel.eventLoop();
    this.replies = new ReplyQueue(channel, this, turns);
  }

  @Override
  public EventLoop eventLoop() {
    return eventLoop;
  }

  @Override
  public ReplyQueue replies() {
    return replies;
  }

  @Override
  public InFlight inFlight() {
    return inFlight;
  }

  @Override
  void processMessage(ByteBuf requests) {
    receive(() -> super.processMessage(requests));
  }

  @Override
  void processQueuedBuffer() {
    receive(super::processQueuedBuffer);
  }

  /** The replies that {@code step} makes on the spot go out together, when it is done. */
  private void receive(Runnable step) {
    boolean nested = receiving;
    receiving = true;
    replies.cork();
    try {
      step.run();
    } finally {
      try {
        replies.uncork();
      } finally {
        receiving = nested;
      }
    }
  }

  @Override
  protected byte[] serializeRecord(Record record) throws IOException {
    return RecordWriter.serialize(record);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // closeConn is a marker
  public void sendBuffer(ByteBuffer... buffers) {
    if (buffers.length == 1 && buffers[0] == ServerCnxnFactory.closeConn) {
      close(DisconnectReason.CLIENT_CLOSED_CONNECTION);
    } else {
      replies.add(buffers);
    }
  }

  @Override
  public void enableRecv() {
    // A closed connection's waiting requests must not run behind those of its successor.
    if (replies.isHolding() || isStale() || !isThrottled()) {
      return;
    }
    if (eventLoop.inEventLoop() && receiving) {
      eventLoop.execute(this::enableRecv); // or ZooKeeper would parse the same request again
    } else {
      super.enableRecv();
    }
  }

  @Override
  public void hold() {
    disableRecv(false);
  }

  @Override
  public void release() {
    enableRecv();
  }

  @Override
  public void sent(int count) {
    for (int i = 0; i < count; i++) {
      packetSent();
    }
    metrics.countBatch(count);
  }

  @Override
  public boolean authenticate(Certificate[] chain) {
    setClientCertificateChain(chain);
    String scheme = System.getProperty("zookeeper.ssl.authProvider", "x509");
    AuthenticationProvider provider = ProviderRegistry.getProvider(scheme);
    return provider != null
        && provider.handleAuthentication(this, new byte[0]) == KeeperException.Code.OK;
  }

  @Override
  public void handshakeFailed() {
    ServerMetrics.getMetrics().UNSUCCESSFUL_HANDSHAKE.add(1);
    ServerStats stats = serverStats();
    if (stats != null) {
      stats.incrementAuthFailedCount();
    }
    disconnectReason = DisconnectReason.FAILED_HANDSHAKE;
  }

  @Override
  public boolean isThrottled() {
    return (getInterestOps() & SelectionKey.OP_READ) == 0;
  }
}
