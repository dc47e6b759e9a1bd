package org.securekeeper.host.internal.connection;

import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * The clients of one event loop that have much to be sent. They take turns, and the loop looks at
 * its sockets again after every few, so a herd of large replies never keeps a ping waiting. Use it
 * on that loop alone.
 */
public final class Turns {
  /** About a millisecond of work. */
  private static final int BYTES_A_ROUND = 512 << 10;

  private final EventLoop loop;
  private final Queue<IntSupplier> waiting = new ArrayDeque<>();
  private final Runnable round = this::round;
  private boolean scheduled;

  public Turns(EventLoop loop) {
    this.loop = loop;
  }

  /** {@code turn} sends something, and returns how many bytes. */
  void await(IntSupplier turn) {
    waiting.add(turn);
    schedule();
  }

  /** Unlike a task that is executed, one that is scheduled now waits for the loop's next round. */
  private void schedule() {
    if (!scheduled && !waiting.isEmpty()) {
      scheduled = true;
      loop.schedule(round, 0, TimeUnit.NANOSECONDS);
    }
  }

  private void round() {
    try {
      for (long bytes = 0; bytes < BYTES_A_ROUND && !waiting.isEmpty(); ) {
        bytes += waiting.remove().getAsInt();
      }
    } finally {
      scheduled = false;
      schedule();
    }
  }
}
