package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.jute.OutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;

/** A tree that a ledger follows. Its snapshots are exact, and carry the ledger's seal. */
public final class VerifiedTree extends ExactTree implements FollowedTree {
  /** Held for each transaction, so that a snapshot can begin between two. */
  private final ReentrantLock applying = new ReentrantLock(true);

  private final Seal era;
  private final Archivist archivist;
  private final Bookkeeper books;

  /** {@code era} is the seal of the tree that the era started from. */
  public VerifiedTree(Seal era, Ledger.Source ledgers, Consumer<Halt> onHalt, Archivist archivist) {
    this.era = era;
    this.archivist = archivist;
    this.books = new Bookkeeper(this, era, ledgers, onHalt, archivist);
  }

  /** The same without an archive. */
  public VerifiedTree(Seal era, Ledger.Source ledgers, Consumer<Halt> onHalt) {
    this(era, ledgers, onHalt, Archivist.NONE);
  }

  @Override
  public Bookkeeper books() {
    return books;
  }

  @Override
  void restored(@Nullable SavedHistory saved) {
    books.restore(Objects.requireNonNullElse(saved, SavedHistory.atStartOf(era)));
  }

  @Override
  public void serialize(OutputArchive out, String tag) throws IOException {
    ExactSnapshot snapshot;
    applying.lock();
    try {
      snapshot = freeze(books.save(applied()), List.of());
    } finally {
      applying.unlock();
    }
    try (snapshot) {
      archivist.sync();
      snapshot.write(out);
    }
  }

  /**
   * Feeds the ledger a transaction, which {@code apply} must then give to this tree on the same
   * thread. ZooKeeper does that under a lock that also stops later writes from being prepared, and
   * so the ledger's work stays outside it.
   */
  public void feedAndApply(TxnHeader header, Record txn, Runnable apply) {
    applying.lock();
    try {
      announce(header, txn);
      apply.run();
    } finally {
      finish();
    }
  }

  @Override
  public ProcessTxnResult processTxn(TxnHeader header, Record txn) {
    applying.lock();
    try {
      return super.processTxn(header, txn);
    } finally {
      finish();
    }
  }

  /** Once the tree has the transaction, a snapshot need not wait for its replies. */
  private void finish() {
    while (applying.isHeldByCurrentThread()) {
      applying.unlock();
    }
  }

  @Override
  void applying(TxnHeader header, @Nullable Record txn, @Nullable Envelope envelope) {
    books.feed(header, txn, envelope);
  }

  /** Under its other name, ZooKeeper would count the root among its own descendants. */
  @Override
  public int getAllChildrenNumber(String path) {
    return super.getAllChildrenNumber(path.isEmpty() ? "/" : path);
  }

  @Override
  void outdating(String path) {
    books.changing(path);
  }
}
