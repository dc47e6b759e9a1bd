package org.securekeeper.host.internal.pipeline;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.common.Time;
import org.apache.zookeeper.server.PrepRequestProcessor;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestProcessor;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.LearnerHandler;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper's processor that turns writes into transactions. Requests pass one queue and are
 * prepared one at a time, as in stock, but not always by this thread. A few simple writes take less
 * time to prepare than a thread takes to wake, so the thread that brought them does it.
 */
public class Preparer extends PrepRequestProcessor {
  /** Does for a whole batch what would otherwise cost each of its requests a crossing. */
  public interface Ahead {
    Ahead NONE = new Ahead() {};

    default void numberAhead(List<Request> batch) {}

    /** The batch has been prepared. */
    default void clear() {}
  }

  /** Judges each operation of a write, before ZooKeeper does. */
  public interface Guard {
    Guard NONE = new Guard() {};

    default void before(Record operation, Request request) throws KeeperException {}

    /** ZooKeeper has accepted it too. */
    default void accepted(Record operation) {}
  }

  /** The most that one batch holds, and the longest queue that another thread takes on. */
  private static final int BATCH = 64;

  private final Ahead forecast;
  private Guard guard = Guard.NONE;
  private final Queue<Request> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger length = new AtomicInteger();
  private final AtomicBoolean busy = new AtomicBoolean();
  private final List<Request> batch = new ArrayList<>(); // of whoever has set busy
  private final Runnable helpLater = this::helpAsPromised;
  private volatile @Nullable EventLoop promised;
  private volatile boolean stopped;

  public Preparer(ZooKeeperServer server, RequestProcessor next, Ahead forecast) {
    super(server, next);
    this.forecast = forecast;
  }

  /** Call it before the first request. */
  public final void setGuard(Guard newer) {
    guard = newer;
  }

  @Override
  protected void pRequest2Txn(int type, long zxid, Request request, Record record)
      throws KeeperException, IOException, RequestProcessorException {
    if (request.getHdr() == null) { // without one, a failure would leave a gap in the zxids
      request.setHdr(
          new TxnHeader(request.sessionId, request.cxid, zxid, Time.currentWallTime(), type));
    }
    guard.before(record, request);
    super.pRequest2Txn(type, zxid, request, record);
    guard.accepted(record);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void processRequest(Request request) {
    request.prepQueueStartTime = Time.currentElapsedTime();
    length.incrementAndGet();
    waiting.add(request);
    ServerMetrics.getMetrics().PREP_PROCESSOR_QUEUED.add(1);
    if (request.cnxn instanceof Caller caller && caller.eventLoop().inEventLoop()) {
      if (promised != caller.eventLoop()) { // once it has read from all its clients
        promised = caller.eventLoop();
        caller.eventLoop().execute(helpLater);
      }
    } else if (Thread.currentThread() instanceof LearnerHandler) {
      help();
    } else {
      LockSupport.unpark(this);
    }
  }

  private void helpAsPromised() {
    promised = null;
    help();
  }

  /** Prepares at most one batch on the caller's thread. */
  private void help() {
    if (length.get() > BATCH || (prepareBatch(true) && !waiting.isEmpty())) {
      LockSupport.unpark(this);
    }
  }

  @Override
  public void run() {
    while (!stopped) {
      if (waiting.isEmpty() || !prepareBatch(false)) {
        LockSupport.park(this);
      }
    }
  }

  /** False if another thread is at it. That one looks at the queue again when it is done. */
  private boolean prepareBatch(boolean quickOnly) {
    if (!busy.compareAndSet(false, true)) {
      return false;
    }
    try {
      takeBatch(quickOnly);
      forecast.numberAhead(batch);
      for (int i = 0; i < batch.size() && !stopped; i++) {
        prepare(batch.get(i));
      }
    } catch (RequestProcessorException | RuntimeException | Error e) {
      stopped = true; // a later write must not pass the one that failed
      handleException(getName(), e);
    } finally {
      batch.clear();
      forecast.clear();
      busy.set(false);
    }
    return true;
  }

  private void takeBatch(boolean quickOnly) {
    ServerMetrics.getMetrics().PREP_PROCESSOR_QUEUE_SIZE.add(length.get());
    while (batch.size() < BATCH) {
      Request next = waiting.peek();
      if (next == null || (quickOnly && !isQuick(next))) {
        break;
      }
      batch.add(waiting.remove());
    }
    length.addAndGet(-batch.size());
  }

  /** A reconfig looks up host names, and the other two can touch any number of nodes. */
  private static boolean isQuick(Request request) {
    return request.type != OpCode.reconfig
        && request.type != OpCode.multi
        && request.type != OpCode.closeSession;
  }

  private void prepare(Request request) throws RequestProcessorException {
    request.prepStartTime = Time.currentElapsedTime();
    ServerMetrics.getMetrics()
        .PREP_PROCESSOR_QUEUE_TIME
        .add(request.prepStartTime - request.prepQueueStartTime);
    pRequest(request);
  }

  @Override
  public void shutdown() {
    stopped = true;
    LockSupport.unpark(this);
    super.shutdown();
  }
}
