package org.securekeeper.host.internal.pipeline;

import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestThrottler;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.securekeeper.host.internal.enclave.Metrics;

/**
 * Where every request enters ZooKeeper, in the place of its throttler. If its session has nothing
 * else in flight, a read is answered on its event loop: a small one on the spot, and a large one in
 * its turn. Any other request goes straight to the first processor. The throttler's thread is used
 * only if the operator has given it a limit to enforce.
 */
public final class Entrance extends RequestThrottler {
  private final ZooKeeperServer server;
  private final Answers answerer;
  private final Metrics metrics;

  /** It is never unset, or a request could overtake one that waits for the throttler. */
  private volatile boolean throttling;

  public Entrance(ZooKeeperServer server, Answers answerer, Metrics metrics) {
    super(server);
    this.server = server;
    this.answerer = answerer;
    this.metrics = metrics;
  }

  @Override
  public void submitRequest(Request given) {
    if (!(given.cnxn instanceof Caller caller)) {
      passOn(given);
      return;
    }
    Request request = caller.asSubmitted(given);
    if (request == null) {
      return;
    }
    Request earlier = caller.inFlight().unpark();
    if (earlier != null) {
      passOn(earlier);
    }
    Reads.Size size =
        mayAnswer(request, caller)
            ? Reads.sizeOf(request, answerer.dataFor(request))
            : Reads.Size.NO_READ;
    switch (size) {
      case SMALL -> answer(request, caller);
      case LARGE -> answerInTurn(request, caller);
      case NO_READ -> passOn(request);
    }
  }

  private boolean mayAnswer(Request request, Caller caller) {
    return caller.inFlight().isIdle()
        && !caller.isThrottled()
        && !isThrottling()
        && !request.isStale();
  }

  private void answerInTurn(Request request, Caller caller) {
    caller.inFlight().park(request);
    caller
        .replies()
        .addInTurn(
            () -> {
              Request parked = caller.inFlight().unpark();
              if (parked != null && mayAnswer(parked, caller)) {
                answer(parked, caller);
              } else if (parked != null) {
                passOn(parked);
              }
            });
  }

  private void answer(Request request, Caller caller) {
    if (answerer.read(request, caller)) {
      metrics.countShortRead();
    } else {
      passOn(request);
    }
  }

  private void passOn(Request request) {
    if (request.cnxn instanceof Caller caller) {
      caller.entered(request);
    }
    if (isThrottling()) {
      super.submitRequest(request);
    } else if (!request.mustDrop()) {
      if (request.isStale()) {
        ServerMetrics.getMetrics().STALE_REQUESTS.add(1);
      }
      server.submitRequestNow(request);
    }
  }

  /** JMX can change both limits at any time. */
  private boolean isThrottling() {
    if (!throttling && (getMaxRequests() > 0 || ZooKeeperServer.getThrottledOpWaitTime() > 0)) {
      throttling = true;
    }
    return throttling;
  }

  /** ZooKeeper neither logs nor applies such a request, so no history may have one. */
  @Override
  protected boolean shouldThrottleOp(Request request, long waited) {
    return !(server.getZKDatabase() instanceof VerifiedDatabase)
        && super.shouldThrottleOp(request, waited);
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
