package org.apache.zookeeper.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.cert.Certificate;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxn.DisconnectReason;
import org.apache.zookeeper.server.auth.AuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.command.FourLetterCommands;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.RecordWriter;
import org.securekeeper.host.internal.connection.ReplyQueue;
import org.securekeeper.host.internal.connection.Turns;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.pipeline.Caller;
import org.securekeeper.host.internal.pipeline.InFlight;
import org.securekeeper.host.internal.pipeline.Reads;
import org.securekeeper.host.internal.tenants.Allowance;
import org.securekeeper.host.internal.tenants.FairRate;
import org.securekeeper.host.internal.tenants.Words;

/** Stock's connection, but its replies go through a queue. Stock flushes each by itself. */
class SecureKeeperCnxn extends NettyServerCnxn
    implements EnclaveTls.Client, ReplyQueue.Source, Caller {
  private final ReplyQueue replies;
  private final InFlight inFlight = new InFlight();
  private final EventLoop eventLoop;
  private final Metrics metrics;
  private boolean receiving; // on the event loop

  /** Null unless it is a tenant's client. */
  private @Nullable Allowance allowance;

  /** Null once the first bytes have come, and where stock answers every four-letter word. */
  private @Nullable Words words;

  /** Of the request that ZooKeeper is taking in. */
  private long requestBytes;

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

  /** In a shared ensemble, call it before the first bytes. */
  void confine(@Nullable Allowance share, Words answered) {
    allowance = share;
    words = answered;
  }

  boolean isConfined() {
    return allowance != null;
  }

  @Override
  protected void packetReceived(long bytes) {
    requestBytes = bytes;
    super.packetReceived(bytes);
  }

  @Override
  public void entered(Request request) {
    Caller.super.entered(request);
    if (allowance != null
        && allowance.enter(requestBytes + Reads.bytesOf(request, zkServer.getZKDatabase()))) {
      disableRecv(false);
      if (!allowance.mustWait()) { // an answer has come in between
        enableRecv();
      }
    }
  }

  @Override
  public void answered(Request request) {
    Caller.super.answered(request);
    if (allowance != null && allowance.leave()) {
      enableRecv();
    }
  }

  /** Holds a tenant's client to its rates. Call it on the event loop, after each request. */
  void pace(boolean ping, long work) {
    Allowance share = Objects.requireNonNull(allowance);
    long pause = share.pace(ping, requestBytes, work);
    if (pause > 0) {
      disableRecv(false);
      Runnable resume =
          () -> {
            share.resume();
            enableRecv();
          };
      eventLoop.schedule(resume, pause, TimeUnit.NANOSECONDS);
    }
  }

  /** The bytes of replies that wait for the client. */
  long unsent() {
    Channel channel = getChannel();
    return replies.size()
        + (channel.isActive() ? Math.min(Integer.MAX_VALUE, channel.bytesBeforeWritable()) : 0);
  }

  /** A word comes whole, from the enclave or from {@code FirstBytes}. */
  private boolean answersWord(ByteBuf first) {
    Words own = words;
    if (own == null || !first.isReadable()) {
      return false;
    }
    words = null;
    int word = first.getInt(first.readerIndex());
    if (!FourLetterCommands.isKnown(word)) {
      return false;
    }
    sendBuffer(ByteBuffer.wrap(own.answer(word).getBytes(UTF_8)));
    close(DisconnectReason.CLOSE_CONNECTION_COMMAND);
    return true;
  }

  @Override
  void processMessage(ByteBuf requests) {
    if (answersWord(requests)) {
      return;
    }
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
    if (replies.isHolding()
        || isStale()
        || !isThrottled()
        || (allowance != null && allowance.mustWait())) {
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
  public void reconsiderUnsent() {
    if (allowance != null && !allowance.leaveUnread(unsent())) {
      eventLoop.execute(getChannel()::close);
    }
  }

  @Override
  public void replied(long bytes) {
    if (allowance != null) {
      allowance.owe(bytes);
    }
  }

  /** Each operation of a multi counts towards the fair rate. Call it once their number is known. */
  static void countParts(Request multi, int parts) {
    if (multi.cnxn instanceof SecureKeeperCnxn own && own.allowance != null) {
      own.allowance.owe((parts - 1L) * FairRate.BYTES_A_REQUEST);
    }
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
