package org.apache.zookeeper.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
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
import org.securekeeper.host.internal.connection.Turns;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Database;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;
import org.securekeeper.host.internal.pipeline.VerifiedFiles;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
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
  private final Deployment deployment = replica.deployment();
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
    ServerBootstrap listener = ((ServerBootstrap) bootstrap.get(this)).childHandler(new Pipeline());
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
  }

  @Override
  public void start() {
    if (history == null && replica.isVerified()) {
      throw new IllegalStateException(
          "A verified deployment needs the QuorumPeer that QuorumPeerMain makes.");
    }
    super.start();
    replica
        .health()
        .follow(
            this::currentRole,
            () -> deployment.manifest().certificateExpiry(),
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
    if (replica.isVerified() && startServer && !canFollow(server)) {
      throw new BadInputException(
          "A verified deployment needs a ZooKeeperServer that has no request processors of its own, and has not loaded its data yet.");
    }
    taken = startServer ? replica.takeHistory() : null;
    history = startServer ? taken : VerifiedDatabase.historyOf(server);
    boolean mayRebuild = history != null || server.getClass() == ZooKeeperServer.class;
    if (!startServer || !replica.hasShortPath() || !mayRebuild) {
      super.startup(server, startServer);
      return;
    }
    starting = true;
    if (history != null) {
      history.keepArchiveIn(folders.getSnapDir().getParentFile().toPath());
      var files = new VerifiedFiles(folders);
      server.setTxnLogFactory(files);
      server.setZKDatabase(new VerifiedDatabase(files, history, null));
    } else if (server.getZKDatabase() == null) {
      server.setZKDatabase(new Database(folders));
    }
    super.startup(server, false);
    server.startdata();
    SecureKeeperPipeline.startStandalone(server, deployment);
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
      Connection connection = new Connection();
      channel.pipeline().addLast(new FirstBytes(deployment.provisioning(), connection), connection);
    }
  }

  /** Stock's handler, but for how a connection begins and ends. */
  private final class Connection extends CnxnChannelHandler implements FirstBytes.Port {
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
      Channel channel = context.channel();
      NettyServerCnxnFactory factory = SecureKeeperCnxnFactory.this;
      Turns ofLoop = turns.computeIfAbsent(channel.eventLoop(), Turns::new);
      SecureKeeperCnxn cnxn =
          history == null
              ? new SecureKeeperCnxn(channel, server(), factory, deployment.metrics(), ofLoop)
              : new SecureKeeperVerifiedCnxn(
                  channel, server(), factory, deployment.metrics(), ofLoop, history);
      context.channel().attr(CONNECTION).set(cnxn);
      connectionsByAddress.merge(address, 1, Integer::sum);
      cnxns.add(cnxn);
      connection = cnxn;
      context.channel().closeFuture().addListener(closed -> cnxn.replies().resume());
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
}
