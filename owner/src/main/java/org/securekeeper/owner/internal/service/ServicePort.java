package org.securekeeper.owner.internal.service;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where members reach a key service. Nobody else gets past the handshake. */
public final class ServicePort implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServicePort.class);
  private static final int CONNECTIONS_MAX = 64;

  private final EventLoopGroup loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("members", true));
  private final ExecutorService calls =
      Executors.newCachedThreadPool(new DefaultThreadFactory("call", true));

  /** Those that have made no call yet, the oldest first. Only the loop's thread touches it. */
  private final Set<Channel> waiting = new LinkedHashSet<>();

  private final Vault service;
  private final Channel listener;

  public ServicePort(Address address, Keyholder own, Vault service)
      throws IOException, GeneralSecurityException {
    this.service = service;
    SSLContext tls = PinnedTls.context(own, service::isMember);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    admit(channel, tls.createSSLEngine());
                  }
                })
            .bind(new InetSocketAddress(address.host(), address.port()))
            .awaitUninterruptibly();
    listener = bound.channel();
    if (!bound.isSuccess()) {
      close();
      throw new MachineException(
          "Cannot listen on %s: %s. Choose another with --listen."
              .formatted(address, bound.cause()),
          bound.cause());
    }
  }

  /**
   * Idle connections make room for new ones, so that strangers cannot keep members out with them.
   */
  private void admit(Channel channel, SSLEngine engine) {
    if (waiting.size() >= CONNECTIONS_MAX) {
      waiting.iterator().next().close();
    }
    waiting.add(channel);
    Runnable close = channel::close;
    var deadline = loop.schedule(close, ServiceMessages.CONNECTION_SECONDS, TimeUnit.SECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              deadline.cancel(false);
              waiting.remove(channel);
            });
    engine.setUseClientMode(false);
    engine.setNeedClientAuth(true);
    engine.setEnabledProtocols(new String[] {PinnedTls.PROTOCOL});
    channel
        .pipeline()
        .addLast(
            new SslHandler(engine),
            new LengthFieldBasedFrameDecoder(
                ServiceMessages.SIZE_MAX, 0, Integer.BYTES, 0, Integer.BYTES),
            new Caller(engine));
  }

  private final class Caller extends SimpleChannelInboundHandler<ByteBuf> {
    private final SSLEngine engine;

    Caller(SSLEngine engine) {
      this.engine = engine;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) throws IOException {
      if (waiting.remove(context.channel())) {
        byte[] call = ByteBufUtil.getBytes(frame);
        frame.setZero(frame.readerIndex(), call.length); // it may hold a share, and is pooled
        X509Certificate caller = (X509Certificate) engine.getSession().getPeerCertificates()[0];
        calls.execute(
            () ->
                context
                    .writeAndFlush(
                        Unpooled.wrappedBuffer(
                            WireWriter.join(List.of(Documents.compact(answer(caller, call))))))
                    .addListener(ChannelFutureListener.CLOSE));
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      LOG.debug("Closed a connection from {}", context.channel().remoteAddress(), cause);
      context.close();
    }
  }

  private ServiceMessages.Answer answer(X509Certificate caller, byte[] message) {
    List<ClientFolder.Issued> issued = new ArrayList<>();
    String refusal = "";
    try {
      ServiceMessages.Call call = Documents.parse(message, "The call", ServiceMessages.Call.class);
      if (call.format() != ServiceMessages.VERSION) {
        throw new RefusedException("The call is of a newer release.");
      }
      switch (call.verb()) {
        case STATUS -> {
          return new ServiceMessages.Answer(
              ServiceMessages.VERSION, "", service.statusFor(caller, call.seen()), issued);
        }
        case SEAL -> service.seal(service.nameOf(caller));
        case UNSEAL -> service.unseal(caller, call.releases());
        case CERTIFY -> issued.add(service.certify(caller, call.grant()));
      }
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      refusal = String.valueOf(e.getMessage());
      LOG.warn("Refused a call from {}: {}", caller.getSubjectX500Principal().getName(), refusal);
    } finally {
      Arrays.fill(message, (byte) 0);
    }
    return new ServiceMessages.Answer(ServiceMessages.VERSION, refusal, service.status(), issued);
  }

  public int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public void close() {
    calls.shutdown();
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
