package org.securekeeper.history.internal.tenants;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.ExactData;
import org.securekeeper.history.internal.ledger.ExactSnapshot;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What ZooKeeper takes for its tree in a shared ensemble. Its own nodes never change. It hands each
 * transaction to the tree of one tenant, and its snapshots have all those trees at one zxid.
 */
public final class SharedTree extends DataTree implements ExactData {
  private static final Logger LOG = LoggerFactory.getLogger(SharedTree.class);
  private static final String MAGIC = "SecureKeeper tenants 1";

  /** Held for each transaction, so that a snapshot can begin between two. */
  private final ReentrantLock applying = new ReentrantLock(true);

  private final Mounts mounts;
  private volatile long applied = -1;

  // These are of the last transaction.
  private @Nullable Mount reached;
  private String refusal = "";

  public SharedTree(Mounts.Listener listener) {
    mounts = new Mounts(listener);
  }

  public Mounts mounts() {
    return mounts;
  }

  @Override
  public long applied() {
    return Math.max(applied, lastProcessedZxid);
  }

  /** The mount that a transaction is about to reach. Null if it changes none. */
  public @Nullable Mount mountOf(TxnHeader header) {
    return header.getZxid() <= applied
        ? null
        : mounts.of(header.getClientId(), header.getCxid(), header.getType());
  }

  /** The mount whose tree has taken the last transaction. Ask on the thread that applied that. */
  public @Nullable Mount reached() {
    return reached;
  }

  /** Why the last order has changed nothing; or empty. Ask on the thread that applied it. */
  public String refusal() {
    return refusal;
  }

  /** As {@link org.securekeeper.history.internal.ledger.VerifiedTree#feedAndApply}. */
  public void feedAndApply(TxnHeader header, Record txn, Runnable apply) {
    applying.lock();
    try {
      Mount mount = mountOf(header);
      if (mount != null && mount.tree().isFollowed()) {
        mount.tree().feedAndApply(mount.shifted(header), txn, apply);
      } else {
        apply.run();
      }
    } finally {
      applying.unlock();
    }
  }

  @Override
  public ProcessTxnResult processTxn(TxnHeader header, Record txn) {
    applying.lock();
    try {
      Mount mount = mountOf(header);
      ProcessTxnResult result = mount == null ? null : give(mount, header, txn);
      reached = result == null ? null : mount;
      if (header.getZxid() > applied && Tags.isOrder(header.getClientId(), header.getCxid())) {
        obey(header, txn);
      }
      applied = Math.max(applied, header.getZxid());
      lastProcessedZxid = Math.max(lastProcessedZxid, header.getZxid());
      return result != null ? result : failure(header);
    } finally {
      applying.unlock();
    }
  }

  /** A tree that throws does so on every replica and at every start, so that must end nothing. */
  private @Nullable ProcessTxnResult give(Mount mount, TxnHeader header, Record txn) {
    if (header.getType() == OpCode.createSession) {
      mounts.sessionStarted(header.getClientId(), mount);
    } else if (header.getType() == OpCode.closeSession) {
      mounts.sessionEnded(header.getClientId(), mount);
    }
    try {
      return mount.tree().processTxn(mount.shifted(header), txn);
    } catch (RuntimeException e) {
      LOG.error("The tree of the tenant {} has failed on a transaction", mount.terms().name(), e);
      return null;
    }
  }

  private void obey(TxnHeader header, Record txn) {
    try {
      refusal = "";
      mounts.obey(Order.in(txn), header.getZxid());
    } catch (IOException e) {
      refusal = Objects.requireNonNullElse(e.getMessage(), e.toString());
    } catch (RuntimeException e) {
      LOG.error("Cannot obey the order with zxid 0x{}", Long.toHexString(header.getZxid()), e);
      refusal = e.toString();
    }
  }

  /** A client that made the transaction must not take it for a success. */
  private static ProcessTxnResult failure(TxnHeader header) {
    ProcessTxnResult part = new ProcessTxnResult();
    ProcessTxnResult whole = new ProcessTxnResult();
    part.type = OpCode.error;
    whole.type = header.getType();
    whole.zxid = header.getZxid();
    whole.err = part.err = Code.SESSIONMOVED.intValue();
    whole.multiResult = List.of(part);
    return whole;
  }

  /** A transaction's digest is that of its tenant's tree. */
  @Override
  public boolean compareDigest(TxnHeader header, Record txn, TxnDigest digest) {
    Mount mount = reached;
    return mount == null || mount.tree().compareDigest(mount.shifted(header), txn, digest);
  }

  private record Frozen(byte[] mount, List<byte[]> pieces, TenantTree tree, ExactSnapshot nodes) {}

  @Override
  public void serialize(OutputArchive out, String tag) throws IOException {
    List<Frozen> all = new ArrayList<>();
    try {
      byte[] head = freeze(all);
      super.serialize(out, tag);
      out.writeString(MAGIC, "format");
      out.writeBuffer(head, "head");
      for (Frozen one : all) {
        one.tree.syncArchive();
        out.writeBuffer(one.mount, "mount");
        out.writeInt(one.pieces.size(), "pieces");
        for (byte[] piece : one.pieces) {
          out.writeBuffer(piece, "piece");
        }
        one.nodes.write(out);
        one.nodes.close();
      }
    } finally {
      all.forEach(one -> one.nodes.close());
    }
  }

  private byte[] freeze(List<Frozen> all) {
    applying.lock();
    try {
      for (Mount mount :
          mounts.all().stream().sorted(Comparator.comparingInt(Mount::number)).toList()) {
        all.add(
            new Frozen(
                mount.encode(), List.copyOf(mount.pieces), mount.tree(), mount.tree().freeze()));
      }
      return new WireWriter().u64(applied()).u32(mounts.lastNumber).u32(all.size()).toBytes();
    } finally {
      applying.unlock();
    }
  }

  @Override
  public void deserialize(InputArchive in, String tag) throws IOException {
    mounts.clear(); // ZooKeeper tries an older snapshot on the same tree
    super.deserialize(in, tag);
    if (!MAGIC.equals(in.readString("format"))) {
      throw new DamagedFileException(
          "the snapshot is not a shared ensemble's, or needs a newer release");
    }
    WireReader head = new WireReader(in.readBuffer("head"));
    applied = head.u64();
    mounts.lastNumber = head.u32();
    for (int left = head.u32(); left > 0; left--) {
      Mount mount = Mount.decode(in.readBuffer("mount"));
      for (int pieces = in.readInt("pieces"); pieces > 0; pieces--) {
        mount.pieces.add(in.readBuffer("piece"));
      }
      mount.tree().deserialize(in, tag);
      mounts.put(mount);
    }
  }

  private long sum(ToLongFunction<TenantTree> ofOne) {
    return mounts.all().stream().map(Mount::tree).mapToLong(ofOne).sum();
  }

  @Override
  public int getNodeCount() {
    return super.getNodeCount() + (int) sum(TenantTree::nodes);
  }

  @Override
  public int getWatchCount() {
    return (int) sum(DataTree::getWatchCount);
  }

  @Override
  public int getEphemeralsCount() {
    return (int) sum(DataTree::getEphemeralsCount);
  }

  @Override
  public long cachedApproximateDataSize() {
    return sum(TenantTree::bytes);
  }

  @Override
  public void shutdownWatcher() {
    super.shutdownWatcher();
    mounts.all().forEach(Mount::end);
  }
}
