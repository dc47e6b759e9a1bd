package org.securekeeper.host.internal.connection;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.protocol.internal.IntentType;

/**
 * Pairs each of one client's logged reads with the write before it, which puts it in the access
 * log. Only that write enters ZooKeeper's pipeline.
 */
public final class LoggedReads {
  private final Map<Request, Request> reads = new ConcurrentHashMap<>();

  /** A write whose read is the next request. The event loop alone uses it. */
  private @Nullable Request waiting;

  /** What goes into the pipeline when {@code request} has come; null if nothing does yet. */
  public @Nullable Request pair(Request request) {
    Request write = waiting;
    waiting = null;
    if (write != null) {
      reads.put(write, request);
      return write;
    }
    boolean isEnclaves =
        request.type == OpCode.multi && request.cxid < 0 && !(request instanceof Errand);
    Intent intent = isEnclaves ? Intent.behind(request.readRequestBytes()) : null;
    waiting = intent != null && intent.type() == IntentType.READ ? request : null;
    return waiting == null ? request : null;
  }

  /** Null if {@code write} logs no read. */
  public @Nullable Request take(Request write) {
    return write.cxid < 0 ? reads.remove(write) : null;
  }
}
