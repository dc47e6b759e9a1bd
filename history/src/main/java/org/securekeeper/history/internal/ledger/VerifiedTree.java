package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;

/** A tree that a ledger follows. Its snapshots are exact, and carry the ledger's seal. */
public final class VerifiedTree extends HistoryTree {
  /** Held for each transaction, so that a snapshot can begin between two. */
  private final ReentrantLock applying = new ReentrantLock(true);

  private final List<ExactSnapshot> snapshots = new CopyOnWriteArrayList<>();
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

  public Bookkeeper books() {
    return books;
  }

  @Override
  public void deserialize(InputArchive in, String tag) throws IOException {
    super.deserialize(in, tag);
    books.restore(Objects.requireNonNullElse(saved(), SavedHistory.atStartOf(era)));
  }

  @Override
  public void serialize(OutputArchive out, String tag) throws IOException {
    ExactSnapshot snapshot;
    applying.lock();
    try {
      snapshot = new ExactSnapshot(this, books.save(applied()));
      snapshots.add(snapshot);
    } finally {
      applying.unlock();
    }
    try {
      archivist.sync();
      snapshot.write(out);
    } finally {
      snapshots.remove(snapshot);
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

  @Override
  public void createNode(
      String path,
      byte[] data,
      List<ACL> acl,
      long owner,
      int cversion,
      long zxid,
      long time,
      Stat stat)
      throws KeeperException.NoNodeException, KeeperException.NodeExistsException {
    changing(path);
    changing(path.substring(0, path.lastIndexOf('/')));
    super.createNode(path, data, acl, owner, cversion, zxid, time, stat);
  }

  @Override
  public void deleteNode(String path, long zxid) throws KeeperException.NoNodeException {
    int slash = path.lastIndexOf('/');
    String parent = path.substring(0, slash);
    changing(path);
    changing(parent);
    snapshots.forEach(snapshot -> snapshot.deleting(parent, path.substring(slash + 1)));
    super.deleteNode(path, zxid);
  }

  @Override
  public Stat setData(String path, byte[] data, int version, long zxid, long time)
      throws KeeperException.NoNodeException {
    changing(path);
    return super.setData(path, data, version, zxid, time);
  }

  @Override
  public Stat setACL(String path, List<ACL> acl, int version)
      throws KeeperException.NoNodeException {
    if (books != null) { // DataTree's constructor calls this
      changing(path);
    }
    return super.setACL(path, acl, version);
  }

  /** Under its other name, ZooKeeper would count the root among its own descendants. */
  @Override
  public int getAllChildrenNumber(String path) {
    return super.getAllChildrenNumber(path.isEmpty() ? "/" : path);
  }

  private void changing(String path) {
    String canonical = path.equals("/") ? "" : path;
    books.changing(canonical);
    snapshots.forEach(snapshot -> snapshot.changing(canonical));
  }
}
