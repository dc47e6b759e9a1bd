package org.securekeeper.host.internal.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.FinalRequestProcessor;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.SessionTracker;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.host.internal.connection.ReplyQueue;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/**
 * Answers from one tree.
 *
 * <p>The pipeline never runs a read beside a write, and a lock does the same for the event loops. A
 * write holds it until its watch events are queued, and a read until its reply is. So no client
 * sees half a multi, data before the event that announces it, or an event before the reply that set
 * its watch.
 */
public final class Answerer extends FinalRequestProcessor implements Answers {
  /** An event loop has other clients, so it leaves a read to the pipeline if a write takes long. */
  private static final int PATIENCE_MICROS = 1000;

  /** The most writes whose replies wait for each other. */
  private static final int WRITES_A_FLUSH = 64;

  private final ZooKeeperServer server;
  private final boolean ownsSessions;
  private final Supplier<@Nullable VerifiedHistory> histories;
  private final ReadWriteLock tree = new ReentrantReadWriteLock();
  private boolean stopped; // under the lock

  // These two belong to the one thread that applies writes.
  private final List<ReplyQueue> corked = new ArrayList<>();
  private int writes;

  /**
   * For the tree of {@code server}.
   *
   * @param ownsSessions whether this server knows which sessions have moved or expired. A follower
   *     or observer learns that from the leader's transactions alone.
   * @param history null unless the deployment is verified
   */
  public Answerer(ZooKeeperServer server, boolean ownsSessions, @Nullable VerifiedHistory history) {
    this(() -> history, server, ownsSessions);
  }

  /** The same for a tenant, whose history comes with its keys. */
  public Answerer(
      Supplier<@Nullable VerifiedHistory> histories, ZooKeeperServer server, boolean ownsSessions) {
    super(server);
    this.server = server;
    this.ownsSessions = ownsSessions;
    this.histories = histories;
  }

  @Override
  public void processRequest(Request request) {
    if (request.getHdr() == null) {
      answer(request);
    } else {
      write(request);
    }
    if (request.cnxn instanceof Caller caller) {
      caller.answered(request);
    }
  }

  private void answer(Request request) {
    VerifiedHistory history = histories.get();
    Caller caller = history != null && request.cnxn instanceof Caller client ? client : null;
    if (caller != null) {
      caller.answering(request);
    }
    super.processRequest(request);
    if (caller != null) {
      caller.answering(null);
    }
    if (history != null && request instanceof Errand errand) {
      errand.finish(Errand.errorIn(request), history.voucherOf(request.getHdr()));
    }
  }

  private void write(Request request) {
    if (request.cnxn instanceof Caller caller) {
      caller.replies().cork();
      corked.add(caller.replies());
    }
    tree.writeLock().lock();
    try {
      if (!stopped || histories.get() == null) {
        apply(request);
      }
    } finally {
      tree.writeLock().unlock();
    }
    if (++writes == WRITES_A_FLUSH) {
      flush();
    }
  }

  private void apply(Request write) {
    if (server.getZKDatabase().getDataTree() instanceof VerifiedTree verified) {
      verified.feedAndApply(write.getHdr(), write.getTxn(), () -> answer(write));
    } else {
      answer(write);
    }
    Request read = write.cnxn instanceof Caller caller ? caller.readLoggedBy(write) : null;
    if (read != null) { // before any other write, so that it shows the point of its entry
      server.incInProcess();
      answer(read);
    }
  }

  @Override
  public ZKDatabase dataFor(Request request) {
    return server.getZKDatabase();
  }

  @Override
  public void flush() {
    corked.forEach(ReplyQueue::uncork);
    corked.clear();
    writes = 0;
    VerifiedHistory history = histories.get();
    if (history != null) {
      history.applied();
    }
  }

  @Override
  public boolean read(Request request, Caller caller) {
    try {
      if (!tree.readLock().tryLock(PATIENCE_MICROS, TimeUnit.MICROSECONDS)) {
        return false;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    try {
      if (stopped || !hasLiveSession(request, caller.getSessionTimeout())) {
        return false;
      }
      server.incInProcess(); // the last processor counts it down
      answer(request);
      return true;
    } finally {
      tree.readLock().unlock();
    }
  }

  /** It keeps the session alive, too. What a dead one is told is the pipeline's business. */
  private boolean hasLiveSession(Request request, int timeout) {
    SessionTracker sessions = server.getSessionTracker();
    if (!sessions.touchSession(request.sessionId, timeout)) {
      return false;
    }
    try {
      if (ownsSessions) {
        sessions.checkSession(request.sessionId, request.getOwner());
      }
      return true;
    } catch (KeeperException movedOrExpired) {
      return false;
    }
  }

  @Override
  public void stopReads() {
    tree.writeLock().lock();
    try {
      stopped = true;
    } finally {
      tree.writeLock().unlock();
    }
  }
}
