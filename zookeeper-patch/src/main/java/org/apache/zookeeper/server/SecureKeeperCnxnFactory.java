package org.apache.zookeeper.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollMode;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ServerCnxn.DisconnectReason;
import org.apache.zookeeper.server.command.FourLetterCommands;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.FirstBytes;
import org.securekeeper.host.internal.connection.Limits;
import org.securekeeper.host.internal.connection.ServerName;
import org.securekeeper.host.internal.connection.Turns;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.pipeline.Database;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;
import org.securekeeper.host.internal.pipeline.VerifiedFiles;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.securekeeper.host.internal.tenants.Allowance;
import org.securekeeper.host.internal.tenants.Doorway;
import org.securekeeper.host.internal.tenants.Tenant;
import org.securekeeper.host.internal.tenants.Words;
import org.securekeeper.host.internal.verified.TreeKeeper;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper's Netty server with an enclave where its TLS handler would be. It is in ZooKeeper's
 * package to reuse what that keeps package-private.
 */
public final class SecureKeeperCnxnFactory extends NettyServerCnxnFactory {
  private static final Logger LOG = LoggerFactory.getLogger(SecureKeeperCnxnFactory.class);
  private static final AttributeKey<NettyServerCnxn> CONNECTION =
      AttributeKey.valueOf("NettyServerCnxn");

  private final Replica replica = ThisProcess.replica();
  private final ServerBootstrap listener;
  private final Map<InetAddress, Integer> connectionsByAddress = new ConcurrentHashMap<>();
  private final Map<EventLoop, Turns> turns = new ConcurrentHashMap<>();
  private final AtomicInteger handshakes = new AtomicInteger();
  private final int handshakeLimit = Integer.getInteger(OUTSTANDING_HANDSHAKE_LIMIT, -1);

  /** While a standalone server loads its data and gets its processors, clients meet no server. */
  private volatile boolean starting;

  /** That of this port's server. Null unless the deployment is verified. */
  private volatile @Nullable VerifiedHistory history;

  /** The same, if this factory has started a standalone server, and so will stop it. */
  private volatile @Nullable VerifiedHistory taken;

  public SecureKeeperCnxnFactory() throws IOException, ReflectiveOperationException {
    // Only the pipeline of a new channel differs. Binding, rebinding and shutdown stay stock's.
    Field bootstrap = NettyServerCnxnFactory.class.getDeclaredField("bootstrap");
    bootstrap.setAccessible(true);
    listener = ((ServerBootstrap) bootstrap.get(this)).childHandler(new Pipeline());
    if (Epoll.isAvailable()) {
      // Or each request would cost a second read, to learn that nothing more has come.
      listener.childOption(EpollChannelOption.EPOLL_MODE, EpollMode.LEVEL_TRIGGERED);
    }
  }

  /** A member of an ensemble calls it before {@link #start}. */
  public void setHistory(@Nullable VerifiedHistory ofMember) {
    history = ofMember;
  }

  @Override
  public void shutdown() {
    super.shutdown();
    replica.giveBack(taken);
    if (replica.isShared()) {
      replica.doorway().caretaker().stop();
    }
  }

  @Override
  public void start() {
    if (history == null && replica.isVerified()) {
      throw new IllegalStateException(
          "A verified deployment needs the QuorumPeer that QuorumPeerMain makes.");
    }
    super.start();
    if (replica.isShared()) {
      replica.doorway().caretaker().start(listener, getLocalAddress().getAddress());
      replica.health().follow(replica.doorway().tenants()::role, () -> Instant.MAX, () -> "");
      return;
    }
    replica
        .health()
        .follow(
            this::currentRole,
            () -> replica.deployment().manifest().certificateExpiry(),
            this::historyProblem);
    if (history != null) {
      history.follow(() -> currentRole().equals("looking") ? null : server());
    }
  }

  private String historyProblem() {
    return history == null ? "" : history.problem();
  }

  private @Nullable ZooKeeperServer server() {
    ZooKeeperServer server = zkServer;
    return starting ? null : server;
  }

  private String currentRole() {
    ZooKeeperServer server = server();
    return server != null && server.isRunning() ? server.getState() : "looking";
  }

  @Override
  public void startup(ZooKeeperServer server, boolean startServer)
      throws IOException, InterruptedException {
    // A server embedded in another program has no zoo.cfg from which to learn these earlier.
    var folders = server.getTxnLogFactory();
    replica.claim(folders.getSnapDir().toPath().getParent());
    replica.claim(folders.getDataLogDir().toPath().getParent());
    if ((replica.isVerified() || replica.isShared()) && startServer && !canFollow(server)) {
      throw new BadInputException(
          "A verified deployment or a shared ensemble needs a ZooKeeperServer that has no request processors of its own, and has not loaded its data yet.");
    }
    taken = startServer ? replica.takeHistory() : null;
    history = startServer ? taken : VerifiedDatabase.historyOf(server);
    TreeKeeper keeper = replica.isShared() ? replica.doorway().tenants() : history;
    boolean mayRebuild = keeper != null || server.getClass() == ZooKeeperServer.class;
    if (!startServer || !replica.hasShortPath() || !mayRebuild) {
      super.startup(server, startServer);
      return;
    }
    starting = true;
    if (history != null) {
      history.keepArchiveIn(folders.getSnapDir().getParentFile().toPath());
    }
    if (keeper != null) {
      var files = new VerifiedFiles(folders);
      server.setTxnLogFactory(files);
      server.setZKDatabase(new VerifiedDatabase(files, keeper, null));
    } else if (server.getZKDatabase() == null) {
      server.setZKDatabase(new Database(folders));
    }
    super.startup(server, false);
    server.startdata();
    SecureKeeperPipeline.startStandalone(server, replica);
    starting = false;
  }

  /** Its database will be replaced, and the data loaded again, so that a ledger follows it. */
  private static boolean canFollow(ZooKeeperServer server) {
    ZKDatabase data = server.getZKDatabase();
    return !hasOwnProcessors(server.getClass())
        && (data == null || !data.isInitialized() || data instanceof VerifiedDatabase);
  }

  private static boolean hasOwnProcessors(Class<?> server) {
    return server != ZooKeeperServer.class
        && (Stream.of(server.getDeclaredMethods())
                .anyMatch(method -> method.getName().equals("setupRequestProcessors"))
            || hasOwnProcessors(server.getSuperclass()));
  }

  @Override
  void removeCnxnFromIpMap(NettyServerCnxn cnxn, InetAddress address) {
    if (!replica.isShared()) { // there a channel counts before it has its connection
      forgetConnectionFrom(address);
    }
  }

  private void forgetConnectionFrom(InetAddress address) {
    connectionsByAddress.computeIfPresent(address, (key, count) -> count > 1 ? count - 1 : null);
  }

  @Override
  public int getOutstandingHandshakeNum() {
    return handshakes.get();
  }

  private final class Pipeline extends ChannelInitializer<SocketChannel> {
    @Override
    protected void initChannel(SocketChannel channel) {
      if (Boolean.getBoolean(NETTY_ADVANCED_FLOW_CONTROL)) {
        channel.pipeline().addLast(readIssuedTrackingHandler);
      }
      if (replica.isShared()) {
        SharedConnection connection = new SharedConnection(channel);
        channel
            .pipeline()
            .addLast(new FirstBytes(connection::conversation, connection), connection);
      } else {
        Connection connection = new Connection();
        channel
            .pipeline()
            .addLast(new FirstBytes(replica.deployment().provisioning(), connection), connection);
      }
    }
  }

  /** Stock's handler, but for how a connection begins and ends. */
  private class Connection extends CnxnChannelHandler implements FirstBytes.Port {
    private @Nullable SecureKeeperCnxn connection;

    @Override
    public void channelActive(ChannelHandlerContext context) {
      InetAddress address = ((InetSocketAddress) context.channel().remoteAddress()).getAddress();
      int limit = getMaxClientCnxnsPerHost();
      boolean crowded = limit > 0 && connectionsByAddress.getOrDefault(address, 0) >= limit;
      if (crowded) {
        LOG.warn("Too many connections from {} - max is {}", address, limit);
      }
      if (crowded || limitTotalNumberOfCnxns()) {
        ServerMetrics.getMetrics().CONNECTION_REJECTED.add(1);
        context.close();
        return;
      }
      connectionsByAddress.merge(address, 1, Integer::sum);
      begin(context.channel(), address);
    }

    void begin(Channel channel, InetAddress address) {
      open(channel, server(), replica.metrics(), history);
    }

    final SecureKeeperCnxn open(
        Channel channel,
        @Nullable ZooKeeperServer server,
        Metrics metrics,
        @Nullable VerifiedHistory verified) {
      NettyServerCnxnFactory factory = SecureKeeperCnxnFactory.this;
      Turns ofLoop = turns.computeIfAbsent(channel.eventLoop(), Turns::new);
      SecureKeeperCnxn cnxn =
          verified == null
              ? new SecureKeeperCnxn(channel, server, factory, metrics, ofLoop)
              : new SecureKeeperVerifiedCnxn(channel, server, factory, metrics, ofLoop, verified);
      channel.attr(CONNECTION).set(cnxn);
      cnxns.add(cnxn);
      connection = cnxn;
      channel.closeFuture().addListener(closed -> cnxn.replies().resume());
      return cnxn;
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      if (connection != null && context.channel().isWritable()) {
        connection.replies().resume();
      }
    }

    /** A hold from another thread can arrive here after the release that ended it. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
      if (event != NettyServerCnxn.ReadEvent.DISABLE
          || connection == null
          || connection.isThrottled()) {
        super.userEventTriggered(context, event);
      }
      if (connection != null && connection.isConfined() && connection.isThrottled()) {
        context.channel().config().setAutoRead(false); // stock would take in more at each release
      }
    }

    /** ZooKeeper closes once its empty write is through, which a client may never let it be. */
    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      if (connection == null || ((ByteBuf) message).isReadable()) {
        context.write(message, promise);
        return;
      }
      Runnable close = context::close;
      var deadline = context.executor().schedule(close, Limits.CLOSING_SECONDS, TimeUnit.SECONDS);
      promise.addListener(done -> deadline.cancel(false));
      connection.replies().finish(() -> context.writeAndFlush(message, promise));
    }

    @Override
    public String role() {
      return currentRole();
    }

    @Override
    public boolean answersInClear(int word) {
      return !isSecure() && FourLetterCommands.isKnown(word);
    }

    @Override
    public boolean startTls(ChannelHandlerContext context) {
      return startTls(context, replica.deployment());
    }

    final boolean startTls(ChannelHandlerContext context, Deployment deployment) {
      SecureKeeperCnxn cnxn = (SecureKeeperCnxn) context.channel().attr(CONNECTION).get();
      if (cnxn == null) {
        context.close();
      } else if (!cnxn.isZKServerRunning()
          && Boolean.getBoolean(EARLY_DROP_SECURE_CONNECTION_HANDSHAKES)) {
        ServerMetrics.getMetrics().CNXN_CLOSED_WITHOUT_ZK_SERVER_RUNNING.add(1);
        cnxn.close(DisconnectReason.SERVER_SHUTDOWN);
      } else if (handshakes.incrementAndGet() > handshakeLimit && handshakeLimit > 0) {
        handshakes.decrementAndGet();
        ServerMetrics.getMetrics().TLS_HANDSHAKE_EXCEEDED.add(1);
        cnxn.close(DisconnectReason.FAILED_HANDSHAKE);
      } else {
        EnclaveTls tls = new EnclaveTls(deployment, deployment.handshakes(), cnxn);
        tls.handshake().whenComplete((done, failure) -> handshakes.decrementAndGet());
        context.pipeline().addAfter(context.name(), null, tls);
        return context.pipeline().context(tls)
            != null; // Netty removes a handler that fails to start
      }
      return false;
    }
  }

  /** In a shared ensemble, ZooKeeper's connection is made only once it is clear whose it is. */
  private final class SharedConnection extends Connection {
    private final Doorway doorway = replica.doorway();
    private final SocketChannel channel;
    private final int port;
    private boolean admitted;

    SharedConnection(SocketChannel channel) {
      this.channel = channel;
      this.port = channel.localAddress().getPort();
    }

    private boolean isOnOwnPort() {
      return port != getLocalPort();
    }

    @Override
    void begin(Channel same, InetAddress address) {
      admitted = true;
      channel.closeFuture().addListener(closed -> forgetConnectionFrom(address));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) throws Exception {
      super.exceptionCaught(context, cause);
      if (!channel.hasAttr(CONNECTION) || channel.attr(CONNECTION).get() == null) {
        context.close();
      }
    }

    @Nullable ChannelHandler conversation(int word) {
      return isOnOwnPort() ? doorway.onOwnPort(word, port) : doorway.onSharedPort(word);
    }

    /** Only the provider, on the replica's own machine, gets ZooKeeper's own answers. */
    @Override
    public boolean answersInClear(int word) {
      if (!admitted || !FourLetterCommands.isKnown(word) || (isSecure() && !isOnOwnPort())) {
        return false;
      }
      SecureKeeperCnxn cnxn = open(channel, server(), replica.metrics(), null);
      InetAddress client = channel.remoteAddress().getAddress();
      if (isOnOwnPort()
          || !(client.isLoopbackAddress() || client.equals(channel.localAddress().getAddress()))) {
        cnxn.confine(null, new Words(doorway.tenants()::role, null));
      }
      return true;
    }

    @Override
    public boolean startTls(ChannelHandlerContext context) {
      if (isOnOwnPort()) {
        return startTls(context, doorway.atPort(port));
      }
      context.pipeline().addAfter(context.name(), null, new ServerName(this::startTlsByName));
      return true;
    }

    private boolean startTlsByName(ChannelHandlerContext context, String host) {
      Tenant tenant = doorway.named(host, channel);
      if (tenant == null) {
        ServerName.refuse(context);
      }
      return startTls(context, tenant);
    }

    private boolean startTls(ChannelHandlerContext context, @Nullable Tenant tenant) {
      ZooKeeperServer own =
          tenant == null || !admitted || server() == null ? null : tenant.server();
      Allowance allowance = tenant == null || own == null ? null : tenant.admit(channel);
      if (tenant == null || allowance == null) {
        return false;
      }
      open(channel, own, tenant.deployment().metrics(), tenant.history())
          .confine(allowance, new Words(doorway.tenants()::role, own));
      return startTls(context, tenant.deployment());
    }
  }
}
