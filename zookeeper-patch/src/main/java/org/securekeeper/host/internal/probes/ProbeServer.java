package org.securekeeper.host.internal.probes;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * The port of the HTTP probes. It has a thread of its own, so it answers while the replica loads
 * its data or is busy with clients.
 */
public final class ProbeServer implements AutoCloseable {
  static final int CONNECTIONS_MAX = 64;
  static final int CONNECTION_SECONDS = 5;

  private final EventLoopGroup loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("securekeeper-probes", true));

  /** The oldest first. Only the loop's thread touches it. */
  private final Deque<Channel> connections = new ArrayDeque<>();

  private final Channel listener;

  /** Answers from {@code health} until it is closed. */
  public ProbeServer(InetSocketAddress address, Health health) throws MachineException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    admit(channel);
                    channel.pipeline().addLast(new ProbeHandler(health));
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    listener = bound.channel();
    if (!bound.isSuccess()) {
      close();
      throw new MachineException(
          "Cannot listen on port %d of %s: %s. Choose another securekeeper.probePort."
              .formatted(address.getPort(), address.getHostString(), bound.cause().getMessage()),
          bound.cause());
    }
  }

  /**
   * Drops the oldest connection to make room, never the newest. Otherwise idle connections could
   * fail the liveness probe, and so have the replica killed.
   */
  private void admit(Channel channel) {
    if (connections.size() == CONNECTIONS_MAX) {
      connections.removeFirst().close();
    }
    connections.addLast(channel);
    Runnable close = channel::close;
    var deadline = loop.schedule(close, CONNECTION_SECONDS, TimeUnit.SECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              deadline.cancel(false);
              connections.remove(channel);
            });
  }

  int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, CONNECTION_SECONDS, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
