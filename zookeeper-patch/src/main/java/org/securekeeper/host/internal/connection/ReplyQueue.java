package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's replies, until its socket takes them. All that are ready when the event loop comes
 * round share one crossing and one system call. Any thread may add to it.
 */
public class ReplyQueue {
  /** Where the replies come from. */
  public interface Source {
    /** Stops taking the client's requests. It runs under the queue's lock. */
    void hold();

    void release();

    void sent(int replies);

    /** What waits for the client has grown large, or has been offered to its socket. */
    default void reconsiderUnsent() {}

    /** A reply or an event of this size has been added. */
    default void replied(long bytes) {}
  }

  private static final Logger LOG = LoggerFactory.getLogger(ReplyQueue.class);

  /** Where a batch is cut, unless a single reply is larger. */
  private static final int BATCH_SIZE = 128 << 10;

  /** With more than this to send, the client takes turns with others like it. */
  private static final int SMALL_SIZE = 16 << 10;

  private final Channel channel;
  private final Source source;
  private final Runnable flush = this::flush;
  private final Deque<ByteBuffer[]> replies = new ArrayDeque<>();
  private final Turns turns;
  private final IntSupplier turn = this::takeTurn;
  private volatile long size; // written under the lock
  private int corks;
  private boolean unannounced; // whether replies came while it was corked
  private boolean awaitingTurn;
  private volatile boolean holding;
  private @Nullable Runnable whenEmpty;

  /** {@code turns} are those of the channel's event loop. */
  public ReplyQueue(Channel channel, Source source, Turns turns) {
    this.turns = turns;
    this.channel = channel;
    this.source = source;
  }

  public void add(ByteBuffer[] reply) {
    long bytes = sizeOf(reply);
    source.replied(bytes);
    boolean first;
    synchronized (this) {
      first = size == 0 && corks == 0;
      unannounced |= corks > 0;
      replies.add(reply);
      size += bytes;
      if (size > Limits.UNSENT_BYTES) {
        holding = true;
        source.hold();
      }
    }
    if (size > SMALL_SIZE) {
      source.reconsiderUnsent();
    }
    if (first) {
      resume();
    }
  }

  /** Until {@link #uncork}, replies that are added do not wake the event loop. */
  public synchronized void cork() {
    corks++;
  }

  /** Sends what has been added. On the event loop it does so at once. */
  public void uncork() {
    synchronized (this) {
      corks--;
      if (!unannounced) {
        return;
      }
      unannounced = false;
    }
    if (channel.eventLoop().inEventLoop()) {
      flush();
    } else {
      resume();
    }
  }

  /**
   * Has {@code answer} add a large reply when it is this client's turn, and sends that at once. So
   * a herd's replies are never all in memory together. Call it on the event loop.
   */
  public void addInTurn(Runnable answer) {
    turns.await(
        () -> {
          cork();
          try {
            answer.run();
            return canWrite() ? writeBatch() : 0;
          } catch (RuntimeException | OutOfMemoryError e) {
            abandon(e);
            return 0;
          } finally {
            uncork();
          }
        });
  }

  /** Whether the client has left so much unread that its requests must wait. */
  public boolean isHolding() {
    return holding;
  }

  /** Call it when the channel has become writable, or has closed. */
  public void resume() {
    try {
      channel.eventLoop().execute(flush);
    } catch (RejectedExecutionException e) {
      LOG.debug("Dropping replies, since the server is stopping");
    }
  }

  /** Runs {@code last} behind the replies so far. Call it on the event loop. */
  public void finish(Runnable last) {
    whenEmpty = last;
    flush(); // now, since the client of a four-letter word may have shut its side already
  }

  /** Sends what the socket takes now. Call it on the event loop. */
  public void flush() {
    while (canWrite() && size() > 0) {
      if (size() > SMALL_SIZE && whenEmpty == null) {
        awaitTurn();
        return;
      }
      writeBatch();
    }
    source.reconsiderUnsent();
    Runnable last = whenEmpty;
    if (last != null && size() == 0) {
      whenEmpty = null;
      last.run();
    }
  }

  /** A closed channel takes anything. */
  private boolean canWrite() {
    return channel.isWritable() || !channel.isActive();
  }

  /** The bytes that wait. */
  public long size() {
    return size;
  }

  private void awaitTurn() {
    if (!awaitingTurn) {
      awaitingTurn = true;
      turns.await(turn);
    }
  }

  private int takeTurn() {
    awaitingTurn = false;
    int bytes = canWrite() ? writeBatch() : 0;
    flush();
    return bytes;
  }

  /** Returns its size. */
  private int writeBatch() {
    List<ByteBuffer[]> batch = new ArrayList<>();
    int bytes = 0;
    boolean release;
    synchronized (this) {
      while (bytes < BATCH_SIZE && !replies.isEmpty()) {
        bytes += sizeOf(replies.getFirst());
        batch.add(replies.removeFirst());
      }
      size -= bytes;
      release = holding && size <= Limits.UNSENT_BYTES / 2;
      if (release) {
        holding = false;
      }
    }
    if (bytes > 0 && channel.isActive()) {
      try {
        write(batch, bytes);
      } catch (RuntimeException | OutOfMemoryError e) {
        abandon(e);
      }
    }
    if (release) {
      source.release();
    }
    return bytes;
  }

  private void write(List<ByteBuffer[]> batch, int bytes) {
    ByteBuf buffer = EnclaveTls.replyBuffer(channel.alloc(), bytes);
    for (ByteBuffer[] reply : batch) {
      for (ByteBuffer part : reply) {
        buffer.writeBytes(part);
      }
    }
    source.sent(batch.size());
    channel.writeAndFlush(buffer);
  }

  /** A client must not go on as if a lost reply or event had never been. */
  private void abandon(Throwable why) {
    LOG.warn("Closing the connection of {}, since a reply is lost", channel.remoteAddress(), why);
    channel.close();
  }

  private static int sizeOf(ByteBuffer[] reply) {
    int total = 0;
    for (ByteBuffer part : reply) {
      total += part.remaining();
    }
    return total;
  }
}
