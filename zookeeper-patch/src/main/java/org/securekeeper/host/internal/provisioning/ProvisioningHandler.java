package org.securekeeper.host.internal.provisioning;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.messages.Messages;

/** Carries one provisioning conversation: one request at a time, for a bounded time. */
public final class ProvisioningHandler extends ByteToMessageDecoder {
  private final ProvisioningService provisioning;
  private final Supplier<String> role;
  private ProvisioningService.@Nullable Admitted conversation;
  private @Nullable Future<?> deadline;
  private boolean answering;

  public ProvisioningHandler(ProvisioningService provisioning, Supplier<String> role) {
    this.role = role;
    this.provisioning = provisioning;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable close = context::close;
    deadline = context.executor().schedule(close, Messages.CONVERSATION_SECONDS, TimeUnit.SECONDS);
    conversation = provisioning.begin(role);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    if (input.readableBytes() < Integer.BYTES) {
      return;
    }
    long size = input.getUnsignedInt(input.readerIndex());
    if (conversation == null || answering || size > Messages.SIZE_MAX) {
      String why =
          conversation == null
              ? "too many are provisioning it at once"
              : "the request is malformed";
      input.skipBytes(input.readableBytes());
      context.writeAndFlush(Unpooled.wrappedBuffer(Messages.refusal(why)));
      context.close();
    } else if (input.readableBytes() >= Integer.BYTES + size) {
      answering = true;
      conversation
          .answer(ByteBufUtil.getBytes(input.skipBytes(Integer.BYTES).readSlice((int) size)))
          .thenAcceptAsync(
              // Only once it is sent, or answers would pile up for a peer that does not read.
              answer ->
                  context
                      .writeAndFlush(Unpooled.wrappedBuffer(answer))
                      .addListener(sent -> answering = false),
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
