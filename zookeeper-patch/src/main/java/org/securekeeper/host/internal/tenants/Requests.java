package org.securekeeper.host.internal.tenants;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.messages.Messages;

/** A conversation of sized requests, one at a time. It ends when the other side falls silent. */
abstract class Requests extends ByteToMessageDecoder {
  private static final int SILENCE_SECONDS = 90;

  private final int sizeMax;
  private @Nullable Future<?> deadline;
  private boolean answering;

  Requests(int sizeMax) {
    this.sizeMax = sizeMax;
  }

  /** Must end in a call of {@link #answer}, close the channel, or remove this handler. */
  abstract void take(ChannelHandlerContext context, byte[] request);

  /** Call it on the event loop. */
  final void answer(ChannelHandlerContext context, byte[] message) {
    context.writeAndFlush(Unpooled.wrappedBuffer(message)).addListener(sent -> answering = false);
  }

  final void refuse(ChannelHandlerContext context, String why) {
    context.writeAndFlush(Unpooled.wrappedBuffer(Messages.refusal(why)));
    context.close();
  }

  /** Gives the other side its time anew. */
  final void extend(ChannelHandlerContext context) {
    handlerRemoved0(context);
    Runnable close = context::close;
    deadline = context.executor().schedule(close, SILENCE_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    extend(context);
  }

  @Override
  protected final void handlerRemoved0(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  @Override
  protected final void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    if (input.readableBytes() < Integer.BYTES) {
      return;
    }
    long size = input.getUnsignedInt(input.readerIndex());
    if (answering || size > sizeMax) {
      input.skipBytes(input.readableBytes());
      refuse(context, "the request is malformed");
    } else if (input.readableBytes() >= Integer.BYTES + size) {
      answering = true;
      take(context, ByteBufUtil.getBytes(input.skipBytes(Integer.BYTES).readSlice((int) size)));
    }
  }
}
