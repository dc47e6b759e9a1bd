package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.EntryPool.EnclaveLease;
import org.securekeeper.host.internal.enclave.Fault;
import org.securekeeper.host.internal.enclave.HandshakeQueue;
import org.securekeeper.jni.Frame;
import org.securekeeper.protocol.FrameType;

/**
 * One client's TLS handshake. Making an enclave and each crossing of a handshake take a millisecond
 * or more, so those steps run on the {@link HandshakeQueue}'s threads, one after another.
 * Everything else here runs on the channel's event loop.
 */
final class Handshake {
  /** The connection, which hears of each step on its event loop. */
  interface Listener {
    /** Unlike the others, this is called on a thread of the handshakes. */
    byte[] greeting();

    /** From now on the connection must release {@code lease}. */
    void leased(EnclaveLease lease);

    /** The enclave's frames, which are valid during the call. */
    void stepped(ByteBuf output);

    /** It may also be called long after the handshake, if the connection is evicted. */
    void failed(Fault why);

    /** What arrived while the last step ran. It follows the {@link #stepped} that was the last. */
    void leftOver(byte[] records);
  }

  /** The size of the server's side of a handshake, with a quote in its certificate. */
  private static final int REPLY_SIZE = 8 << 10;

  /** With this much waiting for the next step, no more is read. */
  private static final int UNREAD_MAX = 32 << 10;

  private final Deployment deployment;
  private final Channel channel;
  private final HandshakeQueue.Ticket ticket;
  private final Listener listener;
  private ByteArrayOutputStream unread = new ByteArrayOutputStream(0);
  private @Nullable EnclaveLease lease;
  private Future<?> deadline;
  private boolean stepping;
  private boolean overdue;
  private boolean over;

  Handshake(Deployment deployment, HandshakeQueue queue, Channel channel, Listener listener) {
    this.deployment = deployment;
    this.channel = channel;
    this.ticket = queue.ticket();
    this.listener = listener;
    this.deadline = after(Limits.QUEUE_SECONDS, this::giveUpWaiting);
  }

  private Future<?> after(int seconds, Runnable task) {
    return channel.eventLoop().schedule(task, seconds, TimeUnit.SECONDS);
  }

  private void giveUpWaiting() {
    String why = "it waited %d s behind other handshakes (securekeeper.maxHandshakes)";
    listener.failed(new Fault(Fault.Host.STALLED, why.formatted(Limits.QUEUE_SECONDS)));
  }

  /** The time that a step waits for a thread is not the client's fault. */
  private void timeOut() {
    overdue = true;
    if (!stepping) {
      listener.failed(new Fault(Fault.Host.TIMEOUT, "the client took too long"));
    }
  }

  void add(ByteBuf records) {
    unread.writeBytes(ByteBufUtil.getBytes(records));
    if (unread.size() >= UNREAD_MAX) {
      channel.config().setAutoRead(false);
    }
  }

  /** Has the enclave take what has been added, unless a step is under way. */
  void advance() {
    if (stepping || over || unread.size() == 0) {
      return;
    }
    stepping = true;
    byte[] records = takeUnread();
    EnclaveLease leased = lease;
    if (leased == null) {
      ticket.begin(guarded(() -> firstStep(records)));
    } else {
      ticket.proceed(guarded(() -> step(leased, null, records)));
    }
  }

  /** A step that just vanished would hold its place for as long as the client stayed. */
  private Runnable guarded(Runnable step) {
    return () -> {
      try {
        step.run();
      } catch (RuntimeException | OutOfMemoryError e) {
        failLater(new Fault(Fault.Host.NO_ENCLAVE, e.toString()));
      }
    };
  }

  private byte[] takeUnread() {
    byte[] records = unread.toByteArray();
    unread = new ByteArrayOutputStream(0);
    return records;
  }

  /** The handshake has succeeded or failed. A step that is under way comes to nothing. */
  void end() {
    over = true;
    deadline.cancel(false);
    ticket.end();
  }

  private void firstStep(byte[] records) {
    try {
      EnclaveLease leased = deployment.lease(this::failLater);
      if (!onEventLoop(() -> adopt(leased))) {
        leased.release(false);
      }
      step(
          leased, deployment.sessionSettings().encode(Instant.now(), listener.greeting()), records);
    } catch (IOException e) {
      failLater(new Fault(Fault.Host.NO_ENCLAVE, e));
    }
  }

  private void adopt(EnclaveLease leased) {
    if (over) {
      leased.release(true);
      return;
    }
    lease = leased;
    deadline.cancel(false);
    deadline = after(Limits.HANDSHAKE_SECONDS, this::timeOut);
    listener.leased(leased);
  }

  /** The first step has the {@code settings} with which to open the connection. */
  private void step(EnclaveLease leased, byte @Nullable [] settings, byte[] records) {
    ByteBuf frames = ByteBufAllocator.DEFAULT.directBuffer(records.length + 256);
    try {
      if (settings == null) {
        leased.expectCertificate();
      } else {
        Frame.begin(frames, FrameType.OPEN, leased.handle(), settings.length).writeBytes(settings);
      }
      Frame.begin(frames, FrameType.TLS, leased.handle(), records.length).writeBytes(records);
      ByteBuf output = leased.exchange(frames, REPLY_SIZE);
      if (Frame.readAll(output.slice()).stream().anyMatch(f -> f.type() == FrameType.ESTABLISHED)) {
        leased.endHandshake();
      }
      if (!onEventLoop(() -> finishStep(output))) {
        output.release();
      }
    } catch (IOException e) {
      failLater(new Fault(Fault.Host.ENCLAVE_LOST, e));
    } finally {
      frames.release();
    }
  }

  private void finishStep(ByteBuf output) {
    stepping = false;
    try {
      if (over) {
        return;
      }
      channel.config().setAutoRead(true); // before ZooKeeper has a say in it
      listener.stepped(output);
    } finally {
      output.release();
    }
    if (over) {
      listener.leftOver(takeUnread());
    } else if (overdue) {
      timeOut();
    } else {
      advance();
    }
  }

  private void failLater(Fault why) {
    onEventLoop(() -> listener.failed(why));
  }

  /** False if the server is stopping. */
  private boolean onEventLoop(Runnable task) {
    try {
      if (channel.eventLoop().inEventLoop()) {
        task.run();
      } else {
        channel.eventLoop().execute(task);
      }
      return true;
    } catch (RejectedExecutionException stopping) {
      return false;
    }
  }
}
