package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.EntryPool;
import org.securekeeper.host.internal.enclave.Fault;
import org.securekeeper.host.internal.enclave.HandshakeQueue;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Frame;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a client's socket and ZooKeeper, and passes both byte streams through an entry
 * enclave. It sees only TLS records and ciphertext. Everything but the steps of the {@link
 * Handshake} runs on the channel's event loop.
 */
public class EnclaveTls extends ChannelDuplexHandler {
  /** ZooKeeper's side of the connection. */
  public interface Client {
    /** Takes the certificates that the enclave has verified. Returns whether to go on. */
    boolean authenticate(Certificate[] chain);

    void handshakeFailed();

    /** Whether ZooKeeper has stopped reading from this client. */
    boolean isThrottled();

    /** What the enclave gets before the handshake, in a verified deployment. Any thread may ask. */
    default byte[] greeting() {
      return new byte[0];
    }

    /** Hears why the enclave has ended the connection. */
    default void failed(Fault fault) {}
  }

  private static final Logger LOG = LoggerFactory.getLogger(EnclaveTls.class);

  /** The most that one crossing takes in. */
  private static final int PIECE = 256 << 10;

  private final Deployment deployment;
  private final HandshakeQueue queue;
  private final Client client;
  private final CompletableFuture<Void> handshake = new CompletableFuture<>();
  private EntryPool.@Nullable EnclaveLease lease;
  private @Nullable Handshake opening; // until it is over
  private @Nullable ByteBuf arrived;

  public EnclaveTls(Deployment deployment, HandshakeQueue queue, Client client) {
    this.queue = queue;
    this.deployment = deployment;
    this.client = client;
  }

  /** Completes, one way or the other, when the handshake is over. */
  public CompletableFuture<Void> handshake() {
    return handshake;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Handshake begun = new Handshake(deployment, queue, context.channel(), new Steps(context));
    opening = begun;
    handshake.whenComplete(
        (done, failure) -> {
          opening = null;
          begun.end();
        });
  }

  private final class Steps implements Handshake.Listener {
    private final ChannelHandlerContext context;

    Steps(ChannelHandlerContext context) {
      this.context = context;
    }

    @Override
    public byte[] greeting() {
      return client.greeting();
    }

    @Override
    public void leased(EntryPool.EnclaveLease leased) {
      lease = leased;
    }

    @Override
    public void stepped(ByteBuf output) {
      if (deliver(context, Frame.readAll(output))) {
        context.flush();
      }
    }

    @Override
    public void failed(Fault why) {
      fail(context, why);
    }

    @Override
    public void leftOver(byte[] records) {
      if (records.length > 0) {
        channelRead(context, Unpooled.wrappedBuffer(records));
      }
      channelReadComplete(context);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf records = (ByteBuf) message;
    try {
      if (opening != null) {
        opening.add(records);
      } else if (lease != null) {
        int size = records.readableBytes();
        if (arrived == null) {
          arrived = context.alloc().directBuffer(Frame.HEADER_SIZE + size);
        }
        Frame.begin(arrived, FrameType.TLS, lease.handle(), size).writeBytes(records);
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
    if (opening != null) {
      opening.advance();
    }
    receive(context);
    if (client.isThrottled()) { // ZooKeeper can turn reading on again just as it throttles anew
      context.channel().config().setAutoRead(false);
    }
    context.fireChannelReadComplete();
  }

  /**
   * A guess at the size of requests once they are encrypted: small requests are mostly names, and
   * large ones data.
   */
  private static int encrypted(int size) {
    return size + Math.min(3 * size, size / 2 + (16 << 10)) + 256;
  }

  private void receive(ChannelHandlerContext context) {
    ByteBuf frames = arrived;
    arrived = null;
    if (frames != null && cross(context, frames, encrypted(frames.readableBytes()))) {
      context.flush();
    }
  }

  /** Has the enclave go on with the requests that it held back while the connection opened. */
  public void resume(ChannelHandlerContext context) {
    channelRead(context, Unpooled.EMPTY_BUFFER);
    channelReadComplete(context);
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
    return Frame.begin(frame.clear(), FrameType.ZOOKEEPER, handle, size)
        .writerIndex(frame.capacity());
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    ByteBuf replies = (ByteBuf) message;
    boolean marker = !replies.isReadable(); // ZooKeeper closes once its empty write is through
    try {
      while (lease != null && replies.isReadable()) {
        int size = Math.min(replies.readableBytes(), PIECE);
        cross(context, frameInPlace(replies, size, lease.handle()), size + size / 256 + 128);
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
      if (lease != null) {
        output = lease.exchange(frames, expected);
      }
      return deliver(context, Frame.readAll(output));
    } catch (EnclaveException e) {
      fail(context, new Fault(Fault.Host.ENCLAVE_LOST, e));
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
      if (frame.type() == FrameType.TLS) {
        context.write(frame.body().retain(), context.voidPromise());
        wrote = true;
      } else if (frame.type() == FrameType.FAILED) {
        endLease(false);
      }
    }
    for (Frame frame : frames) {
      switch (frame.type()) {
        case FrameType.ZOOKEEPER -> context.fireChannelRead(frame.body().retain());
        case FrameType.ESTABLISHED -> {
          if (!authenticate(frame.body())) {
            fail(
                context,
                new Fault(
                    Fault.Host.AUTHENTICATION,
                    "the authentication provider refused the certificate"));
            return wrote;
          }
          handshake.complete(null);
        }
        case FrameType.NOTICE -> report(context, Fault.of(frame));
        case FrameType.FAILED -> {
          fail(context, Fault.of(frame));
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

  private void report(ChannelHandlerContext context, Fault notice) {
    deployment.metrics().count(notice);
    if (notice.is(EnclaveError.DENIED) || notice.is(EnclaveError.INVALID)) {
      LOG.debug("Client at {}: {}", context.channel().remoteAddress(), notice.message());
    } else {
      LOG.warn("Client at {}: {}", context.channel().remoteAddress(), notice.message());
    }
  }

  private void fail(ChannelHandlerContext context, Fault fault) {
    Object address = context.channel().remoteAddress();
    endLease(true); // before a newcomer is let in
    boolean refused = !handshake.isDone() && handshake.cancel(false);
    if (refused) {
      deployment.metrics().countFailedHandshake(fault);
      client.handshakeFailed();
      LOG.warn("TLS handshake with {} failed: {}", address, fault.message());
    } else if (!fault.is(EnclaveError.PEER_CLOSED) && context.channel().isActive()) {
      deployment.metrics().count(fault);
      client.failed(fault);
      LOG.warn("Closing the connection of {}: {}", address, fault.message());
    }
    context.flush(); // an alert, as far as the socket takes it at once
    if (refused && fault.kind() instanceof EnclaveError && !fault.is(EnclaveError.PEER_CLOSED)) {
      closeAfterClient(context);
    } else {
      context.close();
    }
  }

  /**
   * A refused client is often still writing. A closed socket would answer that with a reset, which
   * the client would report in place of the alert.
   */
  private static void closeAfterClient(ChannelHandlerContext context) {
    Runnable close = context::close;
    var deadline = context.executor().schedule(close, Limits.ALERT_SECONDS, TimeUnit.SECONDS);
    context.channel().closeFuture().addListener(closed -> deadline.cancel(false));
    if (context.channel() instanceof DuplexChannel socket) {
      socket.shutdownOutput();
    }
  }

  /** Ends the lease. With {@code open}, the enclave may still hold the connection. */
  private ByteBuf endLease(boolean open) {
    EntryPool.EnclaveLease ended = lease;
    lease = null;
    if (arrived != null) {
      arrived.release();
      arrived = null;
    }
    if (ended == null) {
      return Unpooled.EMPTY_BUFFER;
    }
    byte[] records = ended.release(open);
    queue.placeFreed();
    return Unpooled.wrappedBuffer(records);
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    context.writeAndFlush(endLease(true));
    handshake.cancel(false);
    context.close(promise);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    endLease(true);
    handshake.cancel(false);
  }
}
