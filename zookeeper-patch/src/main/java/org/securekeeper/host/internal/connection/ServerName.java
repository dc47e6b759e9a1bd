package org.securekeeper.host.internal.connection;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the host name that a client's first TLS message asks for, and then leaves the pipeline. */
public final class ServerName extends AbstractSniHandler<Boolean> {
  private static final int HELLO_SIZE_MAX = 32 << 10;

  /** A fatal unrecognized_name. */
  private static final byte[] ALERT = {0x15, 3, 3, 0, 2, 2, 112};

  private final BiPredicate<ChannelHandlerContext, String> startTls;

  /**
   * {@code startTls} gets the name, which is empty if there is none. It adds the handler for TLS
   * after this one, or returns false.
   */
  public ServerName(BiPredicate<ChannelHandlerContext, String> startTls) {
    super(HELLO_SIZE_MAX, TimeUnit.SECONDS.toMillis(Limits.HANDSHAKE_SECONDS));
    this.startTls = startTls;
  }

  @Override
  protected Future<Boolean> lookup(ChannelHandlerContext context, @Nullable String name) {
    return context.executor().newSucceededFuture(startTls.test(context, name == null ? "" : name));
  }

  @Override
  protected void onLookupComplete(
      ChannelHandlerContext context, @Nullable String name, Future<Boolean> started) {
    if (Boolean.TRUE.equals(started.getNow())) {
      context.pipeline().remove(this);
    } else {
      context.close();
    }
  }

  /** Tells the client that no tenant has its name. */
  public static void refuse(ChannelHandlerContext context) {
    context.writeAndFlush(Unpooled.wrappedBuffer(ALERT));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
