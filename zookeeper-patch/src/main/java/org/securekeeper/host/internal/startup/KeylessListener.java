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
import org.securekeeper.host.internal.connection.LogLimiter;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the client ports, for provisioning alone, until a replica has keys. Till then it stays out
 * of the quorum, where as the leader it could number no sequential node.
 */
final class KeylessListener extends ChannelInboundHandlerAdapter implements FirstBytes.Port {
  private static final Logger LOG = LoggerFactory.getLogger(KeylessListener.class);
  private static final LogLimiter REFUSALS =
      new LogLimiter(LOG, "clients refused for want of keys");

  private KeylessListener() {}

  static void awaitKeys(ProvisioningService provisioning, List<InetSocketAddress> addresses) {
    EventLoopGroup loop = new NioEventLoopGroup(1);
    try {
      ServerBootstrap server =
          new ServerBootstrap()
              .group(loop)
              .channel(NioServerSocketChannel.class)
              .option(ChannelOption.SO_REUSEADDR, true)
              .childHandler(
                  new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                      KeylessListener listener = new KeylessListener();
                      channel.pipeline().addLast(new FirstBytes(provisioning, listener), listener);
                    }
                  });
      addresses.forEach(address -> server.bind(address).syncUninterruptibly());
      LOG.warn(
          "Waiting for keys. On the owner's machine, run: securekeeper provision HOST:{}",
          addresses.get(0).getPort());
      provisioning.provisioned().join();
    } finally {
      loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }
  }

  @Override
  public String role() {
    return "waiting-for-keys";
  }

  @Override
  public boolean answersInClear(int word) {
    return false;
  }

  @Override
  public boolean startTls(ChannelHandlerContext context) {
    REFUSALS.warn("Refused a client at {}: waiting for keys", context.channel().remoteAddress());
    return false;
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
