package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.host.internal.provisioning.ProvisioningHandler;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.securekeeper.protocol.internal.messages.Messages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells from a connection's first bytes what it is, and then leaves the pipeline. A connection that
 * has not sent a whole TLS record costs no enclave. None becomes a plaintext session.
 */
public class FirstBytes extends ByteToMessageDecoder {
  /** What lies behind the port. */
  public interface Port {
    /** Whether this four-letter word may go on, unencrypted, to the next handler. */
    boolean answersInClear(int word);

    /** Adds the handler for TLS after {@code context}. Returns false to refuse the client. */
    boolean startTls(ChannelHandlerContext context);

    /** Such as "leader". */
    String role();
  }

  private static final Logger LOG = LoggerFactory.getLogger(FirstBytes.class);
  private static final LogLimiter PLAINTEXT = new LogLimiter(LOG, "refused plaintext clients");
  private static final int TLS_HANDSHAKE = 0x16;
  private static final int RECORD_HEADER = 5;
  private static final int RECORD_MAX = 1 << 14;

  private final IntFunction<@Nullable ChannelHandler> conversations;
  private final Port port;
  private @Nullable Future<?> deadline;
  private boolean refused;

  public FirstBytes(ProvisioningService provisioning, Port port) {
    this(
        word -> word == Messages.MAGIC ? new ProvisioningHandler(provisioning, port::role) : null,
        port);
  }

  /** {@code conversations} gives the handler for what follows a first word that it knows. */
  public FirstBytes(IntFunction<@Nullable ChannelHandler> conversations, Port port) {
    this.conversations = conversations;
    this.port = port;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable close = context::close;
    deadline = context.executor().schedule(close, Limits.HANDSHAKE_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    if (!refused && input.readableBytes() < needed(input)) {
      return;
    }
    refused = refused || !route(context, input);
    if (refused) { // this handler stays, so that nothing gets past it while the channel closes
      input.skipBytes(input.readableBytes());
      context.close();
    } else {
      context.pipeline().remove(this);
    }
  }

  /** ZooKeeper would log a stack trace for every stranger that resets its connection. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof IOException) {
      context.close();
    } else {
      context.fireExceptionCaught(cause);
    }
  }

  /** Four bytes, or for TLS the whole of a first record that is not too long to be one. */
  private static int needed(ByteBuf input) {
    int start = input.readerIndex();
    if (input.getByte(start) != TLS_HANDSHAKE) {
      return Integer.BYTES;
    }
    int size = input.readableBytes() < RECORD_HEADER ? 0 : input.getUnsignedShort(start + 3);
    return RECORD_HEADER + (size > RECORD_MAX ? 0 : size);
  }

  private boolean route(ChannelHandlerContext context, ByteBuf input) {
    int word = input.getInt(input.readerIndex());
    if (word >>> 24 == TLS_HANDSHAKE) {
      return port.startTls(context);
    }
    ChannelHandler conversation = conversations.apply(word);
    if (conversation != null) {
      input.skipBytes(Integer.BYTES);
      context.pipeline().addAfter(context.name(), null, conversation);
      return true;
    }
    if (port.answersInClear(word)) {
      return true;
    }
    // No answer would help: the protocol has no error for a request to connect, and a client takes
    // any reply to it for a new session or an expired one.
    PLAINTEXT.warn(
        "Refused a plaintext client at {}: use TLS, with a client certificate. If the client has"
            + " no TLS, run 'securekeeper proxy' on its machine.",
        context.channel().remoteAddress());
    return false;
  }
}
