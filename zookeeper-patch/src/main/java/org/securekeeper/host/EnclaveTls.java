package org.securekeeper.host;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a client's socket and ZooKeeper, and passes both byte streams through an entry
 * enclave. It sees only TLS records and ciphertext. Everything runs on the channel's event loop.
 */
public final class EnclaveTls extends ChannelDuplexHandler {
  /** ZooKeeper's side of the connection. */
  public interface Client {
    /** Takes the certificates that the enclave has verified. Returns whether to go on. */
    boolean authenticate(Certificate[] chain);

    void handshakeFailed();

    /** Whether ZooKeeper has stopped reading from this client. */
    boolean isThrottled();
  }

  private static final Logger LOG = LoggerFactory.getLogger(EnclaveTls.class);

  /** The most that one crossing takes in. */
  private static final int PIECE = 256 << 10;

  /** The size of the server's side of a handshake, with a quote in its certificate. */
  private static final int HANDSHAKE_SIZE = 8 << 10;

  private final Replica replica;
  private final Client client;
  private final CompletableFuture<Void> handshake = new CompletableFuture<>();
  private EntryPool.@Nullable Seat seat;
  private @Nullable ByteBuf arrived;

  public EnclaveTls(Replica replica, Client client) {
    this.replica = replica;
    this.client = client;
  }

  /** Completes, one way or the other, when the handshake is over. */
  public CompletableFuture<Void> handshake() {
    return handshake;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Future<?> deadline =
        context
            .executor()
            .schedule(
                () -> fail(context, "TIMEOUT", "the client took too long"),
                Limits.HANDSHAKE_SECONDS,
                TimeUnit.SECONDS);
    handshake.whenComplete((done, failure) -> deadline.cancel(false));
    try {
      var taken =
          replica
              .pool()
              .take((name, why) -> context.executor().execute(() -> fail(context, name, why)));
      byte[] settings = replica.sessionSettings();
      seat = taken;
      arrived = context.alloc().directBuffer();
      Frame.begin(arrived, Frame.OPEN, taken.handle(), Long.BYTES + settings.length)
          .writeLong(TimeUnit.MILLISECONDS.toSeconds(System.currentTimeMillis()))
          .writeBytes(settings);
    } catch (IOException e) {
      fail(context, "NO_ENCLAVE", String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf records = (ByteBuf) message;
    try {
      if (seat != null) {
        int size = records.readableBytes();
        if (arrived == null) {
          arrived = context.alloc().directBuffer(Frame.HEADER_SIZE + size);
        }
        Frame.begin(arrived, Frame.TLS, seat.handle(), size).writeBytes(records);
      }
    } finally {
      records.release();
    }
    if (arrived != null && arrived.readableBytes() >= PIECE) {
      receive(context);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    receive(context);
    if (client.isThrottled()) { // ZooKeeper can turn reading on again just as it throttles anew
      context.channel().config().setAutoRead(false);
    }
    context.fireChannelReadComplete();
  }

  /** A guess at what encrypting adds: small requests are mostly names, and large ones data. */
  private static int growth(int size) {
    return Math.min(3 * size, size / 2 + (16 << 10)) + 256;
  }

  private void receive(ChannelHandlerContext context) {
    ByteBuf frames = arrived;
    arrived = null;
    if (frames != null) {
      int expected =
          handshake.isDone()
              ? frames.readableBytes() + growth(frames.readableBytes())
              : HANDSHAKE_SIZE;
      if (cross(context, frames, expected)) {
        context.flush();
      }
    }
  }

  /** The kind of buffer that {@link #write} takes: one with room for a header before its bytes. */
  public static ByteBuf replyBuffer(ByteBufAllocator allocator, int size) {
    return allocator
        .directBuffer(Frame.HEADER_SIZE + size)
        .setIndex(Frame.HEADER_SIZE, Frame.HEADER_SIZE);
  }

  /** Takes {@code size} bytes as a frame. Its header overwrites what lies before them. */
  private static ByteBuf frameInPlace(ByteBuf replies, int size, int handle) {
    int start = replies.readerIndex() - Frame.HEADER_SIZE;
    ByteBuf frame = replies.skipBytes(size).retainedSlice(start, Frame.HEADER_SIZE + size);
    return Frame.begin(frame.clear(), Frame.ZOOKEEPER, handle, size).writerIndex(frame.capacity());
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    ByteBuf replies = (ByteBuf) message;
    boolean marker = !replies.isReadable(); // ZooKeeper closes once its empty write is through
    try {
      while (seat != null && replies.isReadable()) {
        int size = Math.min(replies.readableBytes(), PIECE);
        cross(context, frameInPlace(replies, size, seat.handle()), size + size / 256 + 64);
      }
    } finally {
      replies.release();
    }
    if (marker) {
      context.write(Unpooled.EMPTY_BUFFER, promise);
    } else {
      promise.trySuccess();
    }
  }

  /** Consumes {@code frames}. Returns whether it wrote to the channel. */
  private boolean cross(ChannelHandlerContext context, ByteBuf frames, int expected) {
    ByteBuf output = Unpooled.EMPTY_BUFFER;
    try {
      if (seat != null) {
        output = seat.exchange(frames, expected);
      }
      return deliver(context, Frame.readAll(output));
    } catch (EnclaveException e) {
      fail(context, "ENCLAVE_LOST", String.valueOf(e.getMessage()));
      return false;
    } finally {
      frames.release();
      output.release();
    }
  }

  /** ZooKeeper may answer before it returns, so this crossing's records are written first. */
  private boolean deliver(ChannelHandlerContext context, List<Frame> frames) {
    boolean wrote = false;
    for (Frame frame : frames) {
      if (frame.type() == Frame.TLS) {
        context.write(frame.body().retain(), context.voidPromise());
        wrote = true;
      } else if (frame.type() == Frame.FAILED) {
        leave(false);
      }
    }
    for (Frame frame : frames) {
      switch (frame.type()) {
        case Frame.ZOOKEEPER -> context.fireChannelRead(frame.body().retain());
        case Frame.ESTABLISHED -> {
          if (seat != null && !seat.keep()) {
            return wrote; // its eviction is on the way
          }
          if (!authenticate(frame.body())) {
            fail(context, "AUTHENTICATION", "the authentication provider refused the certificate");
            return wrote;
          }
          handshake.complete(null);
        }
        case Frame.NOTICE -> report(context, Refusal.of(frame));
        case Frame.FAILED -> {
          Refusal refusal = Refusal.of(frame);
          fail(context, refusal.name(), String.valueOf(refusal.getMessage()));
          return wrote;
        }
        default -> {}
      }
    }
    return wrote;
  }

  private boolean authenticate(ByteBuf chain) {
    try {
      var parsed =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteBufInputStream(chain));
      return client.authenticate(parsed.toArray(new Certificate[0]));
    } catch (CertificateException unreadableByJava) {
      return false;
    }
  }

  private void report(ChannelHandlerContext context, Refusal notice) {
    replica.metrics().count(notice.name());
    if (notice.name().equals("DENIED") || notice.name().equals("INVALID")) {
      LOG.debug("Client at {}: {}", context.channel().remoteAddress(), notice.getMessage());
    } else {
      LOG.warn("Client at {}: {}", context.channel().remoteAddress(), notice.getMessage());
    }
  }

  private void fail(ChannelHandlerContext context, String name, String why) {
    Object address = context.channel().remoteAddress();
    if (handshake.cancel(false)) {
      replica.metrics().countFailedHandshake(name);
      client.handshakeFailed();
      LOG.warn("TLS handshake with {} failed: {}", address, why);
    } else if (!name.equals("PEER_CLOSED") && context.channel().isActive()) {
      replica.metrics().count(name);
      LOG.warn("Closing the connection of {}: {}", address, why);
    }
    leave(true);
    context.flush(); // an alert, as far as the socket takes it at once
    context.close();
  }

  /** Gives the seat back. With {@code open}, the enclave may still hold the connection. */
  private ByteBuf leave(boolean open) {
    EntryPool.Seat left = seat;
    seat = null;
    if (arrived != null) {
      arrived.release();
      arrived = null;
    }
    return left == null ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(left.leave(open));
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    context.writeAndFlush(leave(true));
    context.close(promise);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    handshake.cancel(false);
    leave(true);
  }
}
