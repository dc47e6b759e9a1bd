package org.securekeeper.host.internal.pipeline;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Whether a connection's session may have a request in ZooKeeper's pipeline. The pipeline answers a
 * session's requests in order, so it is enough to remember the last one.
 *
 * <p>A new connection counts as busy until the pipeline has answered it once, since the session's
 * former connection may have left a write there. A request that ZooKeeper drops leaves it busy in
 * the same way, until the next is answered.
 */
public final class InFlight {
  private enum State {
    UNKNOWN,
    IDLE
  }

  private final AtomicReference<Object> last = new AtomicReference<>(State.UNKNOWN);

  /** A large read that waits for its turn on the event loop, which alone uses this field. */
  private @Nullable Request parked;

  void park(Request request) {
    parked = request;
  }

  @Nullable Request unpark() {
    Request taken = parked;
    parked = null;
    return taken;
  }

  boolean isIdle() {
    return last.get() == State.IDLE;
  }

  void entered(Request request) {
    last.set(request);
  }

  /** Call it once the reply is in the connection's queue. */
  void answered(Request request) {
    last.compareAndSet(request, State.IDLE);
  }
}
