package org.securekeeper.host.internal.startup;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.securekeeper.host.internal.connection.FirstBytes;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds client ports, for the owner alone, while a replica waits outside the quorum. */
final class ProvisioningListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProvisioningListener.class);
  private static final LogLimiter REFUSALS =
      new LogLimiter(LOG, "clients refused while the replica waits");

  private final EventLoopGroup loop = new NioEventLoopGroup(1);
  private final ProvisioningService provisioning;
  private volatile String role = "waiting-for-keys";

  ProvisioningListener(ProvisioningService provisioning) {
    this.provisioning = provisioning;
  }

  /** Listens, and returns once the replica has keys. Without, a leader could number no node. */
  void awaitKeys(List<InetSocketAddress> addresses) {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    Port port = new Port();
                    channel.pipeline().addLast(new FirstBytes(provisioning, port), port);
                  }
                });
    addresses.forEach(address -> server.bind(address).syncUninterruptibly());
    if (provisioning.keys() == null) {
      LOG.warn(
          "Waiting for keys. On the owner's machine, run: securekeeper provision HOST:{}",
          addresses.get(0).getPort());
      provisioning.provisioned().join();
    }
  }

  /** Sets the role that status shows from now on. */
  void report(String role) {
    this.role = role;
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }

  private final class Port extends ChannelInboundHandlerAdapter implements FirstBytes.Port {
    @Override
    public String role() {
      return role;
    }

    @Override
    public boolean answersInClear(int word) {
      return false;
    }

    @Override
    public boolean startTls(ChannelHandlerContext context) {
      REFUSALS.warn(
          "Refused a client at {}: {}", context.channel().remoteAddress(), role.replace('-', ' '));
      return false;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }
  }
}
