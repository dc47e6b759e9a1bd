package org.securekeeper.host.internal.pipeline;

import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestThrottler;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.securekeeper.host.internal.enclave.Metrics;

/**
 * Where every request enters ZooKeeper, in the place of its throttler. A quick read is answered on
 * the spot if its session has nothing else in flight. Any other request goes straight to the first
 * processor. The throttler's thread is used only if the operator has given it a limit to enforce.
 */
public final class Entrance extends RequestThrottler {
  private final ZooKeeperServer server;
  private final Answerer answerer;
  private final Metrics metrics;

  /** It is never unset, or a request could overtake one that waits for the throttler. */
  private volatile boolean throttling;

  public Entrance(ZooKeeperServer server, Answerer answerer, Metrics metrics) {
    super(server);
    this.server = server;
    this.answerer = answerer;
    this.metrics = metrics;
  }

  @Override
  public void submitRequest(Request request) {
    if (throttling || getMaxRequests() > 0 || ZooKeeperServer.getThrottledOpWaitTime() > 0) {
      throttling = true; // JMX can change both limits at any time
      super.submitRequest(request);
    } else if (!request.mustDrop() && !answeredAtOnce(request)) {
      if (request.isStale()) {
        ServerMetrics.getMetrics().STALE_REQUESTS.add(1);
      }
      server.submitRequestNow(request);
    }
  }

  private boolean answeredAtOnce(Request request) {
    if (!(request.cnxn instanceof Caller caller)) {
      return false;
    }
    if (caller.inFlight().isIdle()
        && !caller.isThrottled()
        && Reads.isQuick(request, server.getZKDatabase())
        && answerer.read(request, caller)) {
      metrics.countShortRead();
      return true;
    }
    caller.inFlight().entered(request);
    return false;
  }

  /** ZooKeeper calls it for every reply, and it takes a lock that all event loops would share. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public void throttleWake() {
    if (throttling) {
      super.throttleWake();
    }
  }

  @Override
  public void shutdown() {
    throttling = true;
    answerer.stopReads();
    super.shutdown();
  }
}
