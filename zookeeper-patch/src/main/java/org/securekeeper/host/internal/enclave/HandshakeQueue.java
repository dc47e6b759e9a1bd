package org.securekeeper.host.internal.enclave;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which handshake gets a thread next, so that a storm of clients always makes progress. A
 * handshake that has begun goes before any newcomer, and never loses its place to one. Newcomers
 * beyond the limit wait, and cost no enclave while they do.
 */
public final class HandshakeQueue {
  /**
   * Once a newcomer has waited this long, the newest go first. Otherwise a long queue would serve
   * only clients that are about to give up.
   */
  private static final long OVERLOAD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Executor threads;
  private final int limit;
  private final BooleanSupplier hasRoom;
  private final LongSupplier clock;
  private final NavigableMap<Long, Ticket> waiting = new TreeMap<>(); // by number
  private final Deque<Runnable> steps = new ArrayDeque<>();
  private long tickets;
  private int begun;

  /**
   * At most {@code limit} handshakes are in progress at once.
   *
   * @param hasRoom whether there is an enclave for one more. Without one, a newcomer waits for the
   *     handshakes in progress, since any of them may fail.
   * @param clock in nanoseconds
   */
  public HandshakeQueue(Executor threads, int limit, BooleanSupplier hasRoom, LongSupplier clock) {
    this.threads = threads;
    this.limit = limit;
    this.hasRoom = hasRoom;
    this.clock = clock;
  }

  /** One handshake's place. Its holder must {@link #end} it, however the handshake goes. */
  public final class Ticket {
    private long number;
    private long since;
    private Runnable firstStep = () -> {};
    private boolean inProgress;

    /** Runs the handshake's first step when its turn has come, unless it has ended by then. */
    public void begin(Runnable step) {
      synchronized (HandshakeQueue.this) {
        firstStep = step;
        number = ++tickets;
        since = clock.getAsLong();
        waiting.put(number, this);
      }
      threads.execute(HandshakeQueue.this::work);
    }

    /** Runs a later step, ahead of all newcomers. */
    public void proceed(Runnable step) {
      synchronized (HandshakeQueue.this) {
        steps.add(step);
      }
      threads.execute(HandshakeQueue.this::work);
    }

    public void end() {
      synchronized (HandshakeQueue.this) {
        waiting.remove(number);
        begun -= inProgress ? 1 : 0;
        inProgress = false;
      }
      placeFreed();
    }
  }

  /** Call it when a client has left its enclave, so that a newcomer may get it. */
  public void placeFreed() {
    if (waiting() > 0) {
      threads.execute(this::work);
    }
  }

  public Ticket ticket() {
    return new Ticket();
  }

  /** How many newcomers wait for their handshake to begin. */
  public synchronized int waiting() {
    return waiting.size();
  }

  /** One step at a time, so that other queues on the same threads get their turns. */
  private void work() {
    Runnable step = next();
    if (step != null) {
      step.run();
      threads.execute(this::work);
    }
  }

  private synchronized @Nullable Runnable next() {
    if (!steps.isEmpty()) {
      return steps.remove();
    }
    if (waiting.isEmpty() || begun >= limit || (begun > 0 && !hasRoom.getAsBoolean())) {
      return null;
    }
    boolean overloaded = clock.getAsLong() - waiting.firstEntry().getValue().since > OVERLOAD_NANOS;
    Ticket ticket = (overloaded ? waiting.pollLastEntry() : waiting.pollFirstEntry()).getValue();
    ticket.inProgress = true;
    begun++;
    return ticket.firstStep;
  }
}
