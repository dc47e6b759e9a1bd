package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * ZooKeeper's tree, for data that may be of a verified deployment. It takes transactions out of
 * their envelopes, and the history out of a snapshot. It keeps no ledger: {@link VerifiedTree}
 * does.
 */
public class HistoryTree extends DataTree implements ExactData {
  /** {@code inner} is the transaction itself, if it has no envelope. */
  private record Opened(long zxid, @Nullable Envelope envelope, Record inner) {}

  /** The transaction that {@link #applying} has heard of, and the tree has not got yet. */
  private @Nullable Opened announced;

  /** Whether the snapshot had a history, or a transaction an intent. */
  private volatile boolean hasHistory;

  /** Up to here, the tree has every transaction already. */
  private long applied = -1;

  @Override
  public void deserialize(InputArchive in, String tag) throws IOException {
    readNodes(in, tag);
    DataNode unfollowed = takeOut(Unfollowed.PATH);
    DataNode carrier = takeOut(Envelope.RESERVED);
    boolean atStartOfEra =
        unfollowed != null && carrier != null && Arrays.equals(carrier.getData(), new byte[0]);
    SavedHistory saved =
        carrier == null || atStartOfEra ? null : SavedHistory.decode(carrier.getData());
    hasHistory = saved != null;
    applied = saved == null ? -1 : saved.zxid();
    restored(saved);
    if (unfollowed != null) {
      Unfollowed.split(unfollowed.getData())
          .forEach(one -> processTxn(one.getHeader(), one.getTxn()));
    }
  }

  void readNodes(InputArchive in, String tag) throws IOException {
    super.deserialize(in, tag);
  }

  private @Nullable DataNode takeOut(String path) throws DamagedFileException {
    DataNode carrier = getNode(path);
    try {
      if (carrier != null) {
        super.deleteNode(path, 0); // with that zxid, no Stat changes
      }
      return carrier;
    } catch (KeeperException.NoNodeException e) {
      throw new DamagedFileException("the snapshot's history has no parent", e);
    }
  }

  /** Hears what a snapshot had beside the tree, before the tree gets any transaction. */
  void restored(@Nullable SavedHistory saved) {}

  /** False for the tree that an era starts from, and for data that is not verified. */
  public final boolean hasHistory() {
    return hasHistory;
  }

  @Override
  public final long applied() {
    return Math.max(applied, lastProcessedZxid);
  }

  /** A transaction that the tree has already cannot be compared with the tree's digest. */
  @Override
  public boolean compareDigest(TxnHeader header, Record txn, TxnDigest digest) {
    return header.getZxid() < applied || super.compareDigest(header, txn, digest);
  }

  @Override
  public ProcessTxnResult processTxn(TxnHeader header, Record txn) {
    if (header.getZxid() <= applied) {
      return super.processTxn(retyped(header, OpCode.error), new ErrorTxn(0));
    }
    Opened opened =
        announced != null && announced.zxid == header.getZxid() ? announced : open(header, txn);
    announced = null;
    Envelope envelope = opened.envelope;
    hasHistory |= envelope != null;
    applied = hasHistory ? header.getZxid() : applied;
    if (envelope == null) {
      return super.processTxn(header, txn);
    }
    ProcessTxnResult result = super.processTxn(retyped(header, envelope.type()), opened.inner);
    // ZooKeeper looks for a multi's parts unless the header itself is an error.
    result.multiResult = Objects.requireNonNullElse(result.multiResult, List.of());
    return result;
  }

  /** Lets {@link #applying} hear of the next transaction now, and not when it is applied. */
  final void announce(TxnHeader header, Record txn) {
    announced = header.getZxid() > applied ? open(header, txn) : null;
  }

  private Opened open(TxnHeader header, Record txn) {
    Envelope envelope = Envelope.of(header, txn);
    Record inner = txn;
    try {
      inner = envelope == null ? txn : envelope.inner();
    } catch (IOException unreadable) {
      envelope = null; // so it counts as a write without an intent
    }
    applying(header, txn, envelope);
    return new Opened(header.getZxid(), envelope, inner);
  }

  /** Hears of each new transaction once, before it is applied. */
  void applying(TxnHeader header, @Nullable Record txn, @Nullable Envelope envelope) {}

  private static TxnHeader retyped(TxnHeader was, int type) {
    return new TxnHeader(was.getClientId(), was.getCxid(), was.getZxid(), was.getTime(), type);
  }
}
