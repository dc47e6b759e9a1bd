package org.securekeeper.bench;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.jspecify.annotations.Nullable;

/** One client of the load generator. It reads only the header of each reply. */
final class Session extends ByteToMessageDecoder {
  /** Writes one client's request number {@code n}. */
  interface Workload {
    void write(ByteBuf out, int client, int n);
  }

  /**
   * What a client does in one run. It ends at the count or at the deadline.
   *
   * @param interval if not 0, a request is due every so many nanoseconds, whatever the replies do,
   *     and its latency counts from then
   */
  record Plan(
      Workload workload,
      int count,
      long deadline,
      int inFlight,
      long interval,
      Histogram latencies) {}

  private static final int RING = 1 << 10;

  final CompletableFuture<Void> connected = new CompletableFuture<>();
  private final Channel channel;
  private final int number;
  private final int timeoutMillis;
  private final long[] started = new long[RING];
  private CompletableFuture<Integer> finished = new CompletableFuture<>();
  private @Nullable Plan plan;
  private int sent;
  private int answered;
  private int xid;
  private long due;
  private long deadline;

  Session(Channel channel, int number, int timeoutMillis) {
    this.timeoutMillis = timeoutMillis;
    this.channel = channel;
    this.number = number;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    context.writeAndFlush(
        context
            .alloc()
            .buffer()
            .writeInt(45)
            .writeZero(12)
            .writeInt(timeoutMillis)
            .writeLong(0)
            .writeInt(16)
            .writeZero(17));
  }

  /** Completes with the number of replies. */
  CompletableFuture<Integer> run(Plan next, long offset) {
    CompletableFuture<Integer> result = new CompletableFuture<>();
    channel
        .eventLoop()
        .execute(
            () -> {
              plan = next;
              deadline = next.deadline();
              finished = result;
              sent = 0;
              answered = 0;
              due = System.nanoTime() + offset;
              pace(next);
            });
    return result;
  }

  /** Brings the deadline forward to now. */
  void stop() {
    long now = System.nanoTime();
    channel.eventLoop().execute(() -> deadline = now);
  }

  private void pace(Plan running) {
    send(running);
    if (running.interval() > 0 && due - deadline < 0) {
      long wait = due - System.nanoTime();
      channel
          .eventLoop()
          .schedule(
              () -> pace(running), wait > 0 ? wait : running.interval(), TimeUnit.NANOSECONDS);
    }
  }

  private void send(Plan running) {
    long now = System.nanoTime();
    boolean paced = running.interval() > 0;
    ByteBuf out = null;
    while (hasMore(running, now)
        && sent - answered < running.inFlight()
        && (!paced || due - now <= 0)) {
      out = out == null ? channel.alloc().directBuffer(2048) : out;
      int start = out.writerIndex();
      running.workload().write(out.writeInt(0).writeInt(++xid), number, sent);
      out.setInt(start, out.writerIndex() - start - Integer.BYTES);
      started[sent++ % RING] = paced ? due : now;
      due += running.interval();
    }
    if (out != null) {
      channel.writeAndFlush(out, channel.voidPromise());
    } else if (sent == answered && !hasMore(running, now)) {
      plan = null;
      finished.complete(answered);
    }
  }

  private boolean hasMore(Plan running, long now) {
    return sent < running.count() && (running.interval() > 0 ? due : now) - deadline < 0;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws IOException {
    long now = System.nanoTime();
    while (in.readableBytes() >= 4 && in.readableBytes() - 4 >= in.getInt(in.readerIndex())) {
      int start = in.readerIndex();
      in.skipBytes(4 + in.getInt(start));
      if (!connected.complete(null) && plan != null) {
        int error = in.getInt(start + 16);
        if (error != 0 || in.getInt(start + 4) != xid - (sent - answered) + 1) {
          throw new IOException("a reply is out of order, or has the error " + error);
        }
        plan.latencies().recordValue(now - started[answered++ % RING]);
      }
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    discardSomeReadBytes();
    if (plan != null) {
      send(plan);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    exceptionCaught(context, new IOException("the server closed a connection"));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    connected.completeExceptionally(cause);
    finished.completeExceptionally(cause);
    context.close();
  }

  void hangUp() {
    channel.close().awaitUninterruptibly();
  }

  /** The server closes the connection in return. */
  CompletableFuture<Void> close() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    channel.closeFuture().addListener(done -> closed.complete(null));
    channel.writeAndFlush(
        channel
            .alloc()
            .buffer()
            .writeInt(8)
            .writeInt(Integer.MAX_VALUE)
            .writeInt(OpCode.closeSession));
    return closed;
  }
}
