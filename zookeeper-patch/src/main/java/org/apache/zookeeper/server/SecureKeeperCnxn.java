package org.apache.zookeeper.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.auth.AuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.securekeeper.host.EnclaveTls;
import org.securekeeper.host.Metrics;
import org.securekeeper.host.RecordWriter;

/**
 * A connection that sends its replies in batches. Stock flushes each by itself. Here, all that are
 * ready when the event loop comes round share one crossing, one TLS record and one system call.
 */
final class SecureKeeperCnxn extends NettyServerCnxn implements EnclaveTls.Client {
  /** Where a batch is cut, unless a single reply is larger. */
  private static final int BATCH_SIZE = 128 << 10;

  private final Metrics metrics;
  private final Object lock = new Object();
  private final Runnable flush = this::flush;
  private List<ByteBuffer[]> ready = new ArrayList<>();

  SecureKeeperCnxn(
      Channel channel, ZooKeeperServer server, NettyServerCnxnFactory factory, Metrics metrics) {
    super(channel, server, factory);
    this.metrics = metrics;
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
      return;
    }
    boolean first;
    synchronized (lock) {
      first = ready.isEmpty();
      ready.add(buffers);
    }
    if (first) {
      scheduleFlush();
    }
  }

  private void scheduleFlush() {
    try {
      getChannel().eventLoop().execute(flush);
    } catch (RejectedExecutionException serverStopping) {
      setStale();
    }
  }

  private void flush() {
    List<ByteBuffer[]> replies;
    synchronized (lock) {
      replies = ready;
      ready = new ArrayList<>();
    }
    for (int start = 0, end = 0; start < replies.size(); start = end) {
      int size = 0;
      for (; end < replies.size() && size < BATCH_SIZE; end++) {
        for (ByteBuffer part : replies.get(end)) {
          size += part.remaining();
        }
      }
      write(replies.subList(start, end), size);
    }
  }

  private void write(List<ByteBuffer[]> replies, int size) {
    ByteBuf batch = EnclaveTls.replyBuffer(getChannel().alloc(), size);
    for (ByteBuffer[] reply : replies) {
      for (ByteBuffer part : reply) {
        batch.writeBytes(part);
      }
      packetSent();
    }
    metrics.countBatch(replies.size());
    getChannel().writeAndFlush(batch);
  }

  /** The replies that are ready go out ahead of the empty write that stock closes on. */
  @Override
  public void close() {
    if (getChannel().eventLoop().inEventLoop()) {
      flush();
    } else {
      scheduleFlush();
    }
    super.close();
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
