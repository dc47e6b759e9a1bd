package org.apache.zookeeper.server;

import io.netty.channel.Channel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.cert.Certificate;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxn.DisconnectReason;
import org.apache.zookeeper.server.auth.AuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.RecordWriter;
import org.securekeeper.host.internal.connection.ReplyQueue;
import org.securekeeper.host.internal.enclave.Metrics;

/** Stock's connection, but its replies go through a queue. Stock flushes each by itself. */
final class SecureKeeperCnxn extends NettyServerCnxn
    implements EnclaveTls.Client, ReplyQueue.Source {
  final ReplyQueue replies;
  private final Metrics metrics;

  SecureKeeperCnxn(
      Channel channel, ZooKeeperServer server, NettyServerCnxnFactory factory, Metrics metrics) {
    super(channel, server, factory);
    this.metrics = metrics;
    this.replies = new ReplyQueue(channel, this);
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
    if (!replies.isHolding() && !isStale()) {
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
