package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Carries one {@link Provisioning.Conversation}: one request at a time, for a bounded time. */
final class ProvisioningHandler extends ByteToMessageDecoder {
  private final Provisioning provisioning;
  private final FirstBytes.Port port;
  private Provisioning.@Nullable Conversation conversation;
  private @Nullable Future<?> deadline;
  private boolean answering;

  ProvisioningHandler(Provisioning provisioning, FirstBytes.Port port) {
    this.port = port;
    this.provisioning = provisioning;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable close = context::close;
    deadline = context.executor().schedule(close, Limits.PROVISIONING_SECONDS, TimeUnit.SECONDS);
    conversation = provisioning.begin(port::role);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    if (input.readableBytes() < Integer.BYTES) {
      return;
    }
    long size = input.getUnsignedInt(input.readerIndex());
    if (conversation == null || answering || size > Wire.MESSAGE_MAX) {
      String why =
          conversation == null
              ? "too many are provisioning it at once"
              : "the request is malformed";
      input.skipBytes(input.readableBytes());
      context.writeAndFlush(
          Unpooled.wrappedBuffer(Wire.message(Wire.REFUSED, why.getBytes(UTF_8))));
      context.close();
    } else if (input.readableBytes() >= Integer.BYTES + size) {
      answering = true;
      conversation
          .answer(ByteBufUtil.getBytes(input.skipBytes(Integer.BYTES).readSlice((int) size)))
          .thenAcceptAsync(
              answer -> {
                answering = false;
                context.writeAndFlush(Unpooled.wrappedBuffer(answer));
              },
              context.executor());
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
    if (conversation != null) {
      conversation.end();
    }
  }
}
