package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One tenant's tree on a replica of a shared ensemble, which may or may not have the tenant's keys.
 *
 * <p>A verified tree is of use only together with its seal. So where no ledger follows it, or that
 * has halted, the tree stays as it was sealed, and its transactions wait. They are applied when the
 * keys come, or when the leader passes on a later seal. Snapshots carry them meanwhile.
 */
public final class TenantTree extends MeasuredTree implements FollowedTree {
  private static final Logger LOG = LoggerFactory.getLogger(TenantTree.class);

  private record Waiting(long zxid, byte[] transaction) {}

  private final ReentrantLock lock = new ReentrantLock(true);
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  /** The sessions that have an intent among those. */
  private final Set<Long> opened = new HashSet<>();

  private volatile boolean behind;
  private volatile @Nullable Bookkeeper books;
  private volatile Archivist archivist = Archivist.NONE;

  /** What goes with the tree as it is, if that is not what its books say. */
  private @Nullable SavedHistory sealed;

  private long judged = -1;
  private boolean passes;

  /** Has a ledger follow it from now on. {@code era} holds if it has no history yet. */
  public void follow(Seal era, Ledger.Source ledgers, Consumer<Halt> onHalt, Archivist archive) {
    locked(
        () -> {
          Bookkeeper made = new Bookkeeper(this, era, ledgers, onHalt, archive);
          if (sealed != null) {
            made.restore(sealed);
          }
          sealed = null;
          archivist = archive;
          books = made;
          List<Waiting> due = List.copyOf(waiting);
          waiting.clear();
          opened.clear();
          judged = -1;
          for (Waiting one : due) {
            TxnLogEntry next = Unfollowed.decode(one.transaction);
            processTxn(next.getHeader(), next.getTxn());
          }
          behind = !waiting.isEmpty();
        });
  }

  /** Call it only once a ledger {@linkplain #isFollowed follows}. */
  @Override
  public Bookkeeper books() {
    return Objects.requireNonNull(books);
  }

  public boolean isFollowed() {
    return books != null;
  }

  /** Whether it has every transaction, and a ledger has accepted those that are entries. */
  public boolean isInStep() {
    Bookkeeper keeper = books;
    return keeper != null && keeper.halt() == null && !behind;
  }

  /** Whether a transaction of a verified deployment has come. */
  public boolean isVerified() {
    return hasHistory() || behind;
  }

  @Override
  public void startLedger() {
    locked(() -> books().start());
  }

  /** Runs {@code action} between two transactions, unless the tree is busy. */
  public void atRest(Runnable action) {
    if (lock.tryLock()) {
      try {
        action.run();
      } finally {
        lock.unlock();
      }
    }
  }

  /** As {@link VerifiedTree#feedAndApply}. */
  public void feedAndApply(TxnHeader header, Record txn, Runnable apply) {
    locked(
        () -> {
          passes(header, txn);
          apply.run();
        });
  }

  /** Returns null for a transaction that has to wait. */
  @Override
  @SuppressWarnings("NullAway")
  public @Nullable ProcessTxnResult processTxn(TxnHeader header, Record txn) {
    lock.lock();
    try {
      if (passes(header, txn)) {
        return super.processTxn(header, txn);
      }
      if (matters(header, txn)) {
        waiting.add(new Waiting(header.getZxid(), Unfollowed.encode(header, txn)));
        behind = true;
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  /** The ledger hears of the transaction the first time that this is asked. */
  private boolean passes(TxnHeader header, Record txn) {
    if (judged != header.getZxid()) {
      judged = header.getZxid();
      passes = !hasHistory() && waiting.isEmpty() && Envelope.of(header, txn) == null;
      if (!passes && hasLedger() && waiting.isEmpty()) {
        announce(header, txn);
        passes = hasLedger();
      }
    }
    return passes;
  }

  private boolean hasLedger() {
    Bookkeeper keeper = books;
    return keeper != null && keeper.halt() == null;
  }

  /** Clients that are refused leave sessions and errors behind, which must not pile up. */
  private boolean matters(TxnHeader header, Record txn) {
    long session = header.getClientId();
    if (Envelope.of(header, txn) != null) {
      opened.add(session);
    }
    return switch (header.getType()) {
      case OpCode.createSession, OpCode.error -> false;
      case OpCode.closeSession -> opened.remove(session) || isInLedger(session);
      default -> true;
    };
  }

  private boolean isInLedger(long session) {
    return sealed != null
        ? sealed.sessions().containsKey(session)
        : books != null && books.hasSession(session);
  }

  @Override
  void applying(TxnHeader header, @Nullable Record txn, @Nullable Envelope envelope) {
    if (hasLedger()) {
      books().feed(header, txn, envelope);
    }
  }

  @Override
  void outdating(String path) {
    Bookkeeper keeper = books;
    if (keeper != null) {
      keeper.changing(path);
    }
  }

  /** What lets a replica without a ledger catch up with this tree. Null unless it is in step. */
  public byte @Nullable [] seal() {
    lock.lock();
    try {
      return isInStep() && hasHistory() ? books().saveSoFar(applied()).encode() : null;
    } finally {
      lock.unlock();
    }
  }

  /** Applies the waiting transactions that another replica's {@link #seal} covers. */
  public void catchUp(byte[] seal) throws DamagedFileException {
    if (!behind) {
      return;
    }
    SavedHistory later = SavedHistory.decode(seal);
    locked(
        () -> {
          while (!waiting.isEmpty() && waiting.getFirst().zxid <= later.zxid()) {
            TxnLogEntry next = Unfollowed.decode(waiting.removeFirst().transaction);
            super.processTxn(next.getHeader(), next.getTxn());
            sealed = later;
          }
          behind = !waiting.isEmpty();
        });
  }

  @Override
  void restored(@Nullable SavedHistory saved) {
    sealed = saved;
  }

  /** ZooKeeper sets up the quotas last, and throws for some. That must not stop other tenants. */
  @Override
  void readNodes(InputArchive in, String tag) throws IOException {
    DataNode emptyRoot = getNode("/");
    try {
      super.readNodes(in, tag);
    } catch (RuntimeException e) {
      DataNode root = getNode("/");
      if (root == null || root.equals(emptyRoot)) {
        throw e;
      }
      LOG.error("A tenant's tree has a quota that ZooKeeper cannot set up", e);
    }
  }

  /** The tree as it is now, to be written as a single ensemble's would be. */
  public ExactSnapshot freeze() {
    lock.lock();
    try {
      SavedHistory history = sealed == null && hasHistory() ? books().saveSoFar(applied()) : sealed;
      return freeze(history, waiting.stream().map(Waiting::transaction).toList());
    } finally {
      lock.unlock();
    }
  }

  /** Call it between {@link #freeze} and writing that. */
  public void syncArchive() throws IOException {
    archivist.sync();
  }

  /** How many of its transactions wait. */
  public int waiting() {
    lock.lock();
    try {
      return waiting.size();
    } finally {
      lock.unlock();
    }
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
