package org.securekeeper.host.internal.tenants;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mount;

/**
 * One connection's share of its tenant's limits on requests. Past them, the replica stops reading
 * from it. Every connection may have one request in flight, so none is shut out by the others.
 */
public final class Allowance {
  /** The most that a tenant's requests in flight and their likely replies take together. */
  private static final long REQUEST_BYTES_MAX = 16 << 20;

  /** The most that a tenant's slow clients may leave unread together. */
  private static final long UNREAD_BYTES_MAX = 256 << 20;

  /** Less than this is not counted. */
  private static final long UNREAD_BYTES_MIN = 64 << 10;

  /** A shorter pause is left for later, since a timer would overshoot it. */
  private static final long PAUSE_NANOS_MIN = TimeUnit.MICROSECONDS.toNanos(200);

  private final Mount mount;
  private final Usage usage;

  /** The bytes of each request in flight. They are answered in order. */
  private final Deque<Long> inFlight = new ArrayDeque<>();

  /** For the large replies and the multis since its last request. */
  private final AtomicLong owedBytes = new AtomicLong();

  private volatile boolean waiting;
  private volatile boolean paused;
  private volatile long unread;
  private boolean closed;

  Allowance(Mount mount, Usage usage) {
    this.mount = mount;
    this.usage = usage;
  }

  /** Returns whether the connection's next request must wait. */
  public synchronized boolean enter(long bytes) {
    if (closed) {
      return true;
    }
    inFlight.add(bytes);
    boolean many = usage.requests.incrementAndGet() >= mount.limit(Limit.REQUESTS);
    boolean large = usage.requestBytes.addAndGet(bytes) >= REQUEST_BYTES_MAX;
    waiting = many || large;
    return waiting;
  }

  /** Returns whether that has ended the wait. It ends well below the limits, to make batches. */
  public synchronized boolean leave() {
    Long bytes = inFlight.poll();
    if (bytes == null) {
      return false;
    }
    boolean few = usage.requests.decrementAndGet() < mount.limit(Limit.REQUESTS) * 3 / 4;
    boolean small = usage.requestBytes.addAndGet(-bytes) < REQUEST_BYTES_MAX * 3 / 4;
    boolean ends = waiting && (inFlight.isEmpty() || (few && small));
    if (ends) {
      waiting = false;
    }
    return ends;
  }

  /**
   * Counts a request that has come. Returns for how many nanoseconds the connection must then
   * pause, or 0. Call {@link #resume} after that.
   *
   * @param work what it costs beyond any other request, in nanoseconds
   */
  public long pace(boolean ping, long bytes, long work) {
    usage.received.increment();
    long rate = mount.limit(Limit.RATE);
    long cost = work + (rate == Limit.RATE.most() ? 0 : TimeUnit.SECONDS.toNanos(1) / rate);
    long pause = cost == 0 ? 0 : usage.book(cost);
    long all = bytes + (owedBytes.get() == 0 ? 0 : owedBytes.getAndSet(0));
    long now = System.nanoTime();
    pause = Math.max(pause, ping ? usage.fair.ping(all, now) : usage.fair.request(all, now));
    if (pause < PAUSE_NANOS_MIN) {
      return 0;
    }
    usage.pauses.increment();
    paused = true;
    return pause;
  }

  /** This counts towards the pause after the next request, unless it is small. */
  public void owe(long bytes) {
    if (bytes >= FairRate.BYTES_A_REQUEST) {
      owedBytes.addAndGet(bytes);
    }
  }

  public void resume() {
    paused = false;
  }

  public boolean mustWait() {
    return waiting || paused;
  }

  /** Notes what the client has left unread. Returns false if the connection must end for that. */
  public boolean leaveUnread(long bytes) {
    return (bytes < UNREAD_BYTES_MIN && unread == 0) || note(bytes < UNREAD_BYTES_MIN ? 0 : bytes);
  }

  private synchronized boolean note(long bytes) {
    long total = closed ? 0 : usage.unreadBytes.addAndGet(bytes - unread);
    unread = bytes;
    if (bytes > 0 && total > UNREAD_BYTES_MAX) {
      usage.warn("its clients have left " + (UNREAD_BYTES_MAX >> 20) + " MiB of replies unread");
      close();
      return false;
    }
    return true;
  }

  /** ZooKeeper never answers some requests of a connection that ends. */
  public synchronized void close() {
    if (!closed) {
      while (!inFlight.isEmpty()) {
        leave();
      }
      usage.unreadBytes.addAndGet(-unread);
      closed = true;
    }
  }
}
