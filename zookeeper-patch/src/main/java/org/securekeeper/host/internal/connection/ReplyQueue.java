package org.securekeeper.host.internal.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's replies, until its socket takes them. All that are ready when the event loop comes
 * round share one crossing, one TLS record and one system call. Any thread may add to it.
 */
public class ReplyQueue {
  /** Where the replies come from. */
  public interface Source {
    /** Stops taking the client's requests. It runs under the queue's lock. */
    void hold();

    void release();

    void sent(int replies);
  }

  private static final Logger LOG = LoggerFactory.getLogger(ReplyQueue.class);

  /** Where a batch is cut, unless a single reply is larger. */
  private static final int BATCH_SIZE = 128 << 10;

  private final Channel channel;
  private final Source source;
  private final Runnable flush = this::flush;
  private final Deque<ByteBuffer[]> replies = new ArrayDeque<>();
  private long size;
  private volatile boolean holding;
  private @Nullable Runnable whenEmpty;

  public ReplyQueue(Channel channel, Source source) {
    this.channel = channel;
    this.source = source;
  }

  public void add(ByteBuffer[] reply) {
    boolean first;
    synchronized (this) {
      first = replies.isEmpty();
      replies.add(reply);
      size += sizeOf(reply);
      if (size > Limits.UNSENT_BYTES) {
        holding = true;
        source.hold();
      }
    }
    if (first) {
      resume();
    }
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

  private void flush() {
    for (boolean more = true; more; more = writeBatch()) {
      if (!channel.isWritable() && channel.isActive()) {
        return;
      }
    }
    Runnable last = whenEmpty;
    whenEmpty = null;
    if (last != null) {
      last.run();
    }
  }

  /** Returns whether replies are left. */
  private boolean writeBatch() {
    List<ByteBuffer[]> batch = new ArrayList<>();
    int bytes = 0;
    boolean more;
    boolean release;
    synchronized (this) {
      while (bytes < BATCH_SIZE && !replies.isEmpty()) {
        bytes += sizeOf(replies.getFirst());
        batch.add(replies.removeFirst());
      }
      size -= bytes;
      more = !replies.isEmpty();
      release = holding && size <= Limits.UNSENT_BYTES / 2;
      if (release) {
        holding = false;
      }
    }
    if (bytes > 0 && channel.isActive()) {
      write(batch, bytes);
    }
    if (release) {
      source.release();
    }
    return more;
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

  private static int sizeOf(ByteBuffer[] reply) {
    int total = 0;
    for (ByteBuffer part : reply) {
      total += part.remaining();
    }
    return total;
  }
}
