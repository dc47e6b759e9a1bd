package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.jute.Record;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * Keeps a ledger in step with one tree. It starts the ledger from the tree and the last seal, feeds
 * it each entry before the tree changes, and starts another if the platform loses it.
 */
public final class Bookkeeper implements AutoCloseable {
  private final DataTree tree;
  private final Ledger.Source source;
  private final Consumer<Halt> onHalt;
  private final byte[] eraHead;
  private final Archivist archivist;
  private final VoucherCache cache = new VoucherCache();
  private Seal restored;
  private Register register;
  private volatile Backlog backlog;
  private volatile KeptPaths kept;
  private volatile byte[] pass = new byte[0];
  private @Nullable Ledger ledger;
  private volatile @Nullable Applied last;
  private volatile @Nullable Halt halt;

  /** Good while an entry is being applied. */
  private final Archivist.Before before =
      new Archivist.Before() {
        @Override
        public byte[] head() {
          return checkpoint().head();
        }

        @Override
        public Point point() throws MalformedMessageException {
          return backlog.point(eraHead);
        }
      };

  /** {@code era} holds for a tree whose snapshot has no history. */
  Bookkeeper(
      DataTree tree, Seal era, Ledger.Source source, Consumer<Halt> onHalt, Archivist archivist) {
    this.tree = tree;
    this.eraHead = era.checkpoint().head();
    this.archivist = archivist;
    this.source = source;
    this.onHalt = onHalt;
    restore(SavedHistory.atStartOf(era));
  }

  /** Call it before the first transaction. */
  synchronized void restore(SavedHistory saved) {
    restored = saved.seal();
    Checkpoint checkpoint = restored.checkpoint();
    register = new Register(saved.sessions(), checkpoint.size(), checkpoint.floor());
    backlog = new Backlog(saved.proof(), saved.digests());
    kept = new KeptPaths(saved.kept());
  }

  /** {@code zxid} is the tree's, which must not change meanwhile. */
  synchronized SavedHistory save(long zxid) throws RefusedException {
    if (halt != null) {
      throw new RefusedException("No snapshot can be made, because " + halt);
    }
    return saveSoFar(zxid);
  }

  /** The same for a tree that has got nothing since the last entry that the ledger accepted. */
  synchronized SavedHistory saveSoFar(long zxid) {
    Backlog.Proof proof = backlog.proof();
    byte[] digests = backlog.between(proof.size(), checkpoint().size()).joined();
    return new SavedHistory(zxid, seal(), register.copy().sessions(), proof, digests, kept.save());
  }

  private synchronized Seal seal() {
    Applied applied = last;
    return applied == null ? restored : applied.seal();
  }

  public Checkpoint checkpoint() {
    Applied applied = last;
    return applied == null ? seal().checkpoint() : applied.checkpoint();
  }

  /** Null until there has been an entry since the snapshot. */
  public @Nullable Applied last() {
    return last;
  }

  public @Nullable Halt halt() {
    return halt;
  }

  public Backlog backlog() {
    return backlog;
  }

  public KeptPaths kept() {
    return kept;
  }

  /** The secret that the replicas of this era share. Empty until a ledger has run. */
  public byte[] pass() {
    return pass;
  }

  /** A copy. */
  public synchronized Register register() {
    return register.copy();
  }

  /**
   * Starts a new incarnation, which shows whether the tree is the one that was sealed. If it is
   * not, the ledger halts.
   */
  public synchronized void restart() {
    try {
      close();
      if (halt == null) {
        running();
      }
    } catch (IOException e) {
      stop(Halt.of(tree.lastProcessedZxid, e));
    }
  }

  /** The same, unless one runs. */
  public synchronized void start() {
    if (ledger == null) {
      restart();
    }
  }

  private Ledger running() throws IOException {
    if (ledger == null) {
      cache.open();
      Ledger made = source.make();
      ledger = made;
      Records.load(made, register, kept, tree);
      pass = made.call(FrameType.RESUME, seal().encode());
    }
    return ledger;
  }

  private byte[] call(int type, byte[] body) throws IOException {
    try {
      return running().call(type, body);
    } catch (EnclaveException lost) {
      close();
      return running().call(type, body);
    }
  }

  /** Halts the ledger for a reason of the host's own. */
  public synchronized void stop(Halt why) {
    if (halt == null) {
      halt = why;
      close();
      onHalt.accept(why);
    }
  }

  /** Takes any committed transaction, before the tree does. */
  synchronized void feed(TxnHeader header, @Nullable Record txn, @Nullable Envelope envelope) {
    start();
    if (envelope != null) {
      Intent intent = envelope.intent();
      apply(
          header,
          intent.type() == IntentType.FORGET
              ? Entries.forgetting(header, intent, kept.dueFor(intent))
              : Entries.of(header, intent, envelope.failure()),
          intent.type() == IntentType.FORGET);
      if (halt == null) {
        register.accept(header, intent);
      }
    } else if (register.isExpiry(header)) {
      apply(header, Entries.expiring(header, expiredBy(header, txn)), false);
      if (halt == null) {
        register.acceptExpiry(header);
      }
    } else if (changesNodes(header, txn)) {
      stop(new Halt(header.getZxid(), EnclaveError.LEDGER_INTENT, "a write has no intent"));
    }
  }

  /** The same on every replica, since it is hashed. A tree deletes what either list has. */
  private Collection<String> expiredBy(TxnHeader header, @Nullable Record txn) {
    if (txn instanceof DeleteTxn container) {
      return List.of(container.getPath());
    }
    Set<String> paths = new TreeSet<>(tree.getEphemerals(header.getClientId()));
    if (txn instanceof CloseSessionTxn close) {
      paths.addAll(close.getPaths2Delete());
    }
    return paths;
  }

  private static boolean changesNodes(TxnHeader header, @Nullable Record txn) {
    return Envelope.isNeededBy(header)
        || (txn instanceof CloseSessionTxn close && !close.getPaths2Delete().isEmpty());
  }

  private void apply(TxnHeader header, byte[] entry, boolean forgets) {
    try {
      if (halt == null) {
        archivist.prepare();
        Applied applied = Applied.of(call(FrameType.APPLY, entry));
        byte[] whole = applied.withEffects(entry);
        List<OldValue> values =
            forgets || whole.length > entry.length ? follow(Entry.parse(whole)) : List.of();
        Checkpoint now = applied.checkpoint();
        archivist.add(new Archived(now.size(), now.head(), whole, values), before);
        backlog.add(Sha256.of(whole));
        last = applied;
      }
    } catch (IOException e) {
      stop(Halt.of(header.getZxid(), e));
    }
  }

  /** Returns the values that the entry replaces, which the tree still has. */
  private List<OldValue> follow(Entry entry) {
    kept.follow(entry);
    List<OldValue> values = new ArrayList<>();
    for (Change change : entry.replacements()) {
      DataNode node = tree.getNode(change.path());
      byte[] data = node != null && change.kept() ? node.getData() : null;
      values.add(
          new OldValue(
              node == null ? List.of() : tree.getACL(node), data == null ? new byte[0] : data));
    }
    return values;
  }

  /** The root's path is empty. */
  void changing(String path) {
    cache.forget(path);
  }

  /**
   * A voucher for the tree as it is, which must not change meanwhile. Null if the ledger has
   * halted.
   *
   * @param position the point that the voucher must reach
   */
  public @Nullable Voucher vouch(List<Question> questions, long position) {
    Voucher known = questions.size() == 1 ? cache.get(questions.get(0)) : null;
    return known != null && known.to() >= position ? known : ask(questions);
  }

  private synchronized @Nullable Voucher ask(List<Question> questions) {
    try {
      if (halt != null) {
        return null;
      }
      Voucher made = Voucher.of(call(FrameType.VOUCH, Question.encode(questions)));
      if (questions.size() == 1) {
        cache.put(questions.get(0), made);
      }
      return made;
    } catch (IOException e) {
      stop(Halt.of(tree.lastProcessedZxid, e));
      return null;
    }
  }

  /** A voucher of no facts, at any time. Null unless a ledger runs. */
  public synchronized @Nullable Voucher greeting() {
    try {
      return ledger == null ? null : Voucher.of(ledger.call(FrameType.VOUCH, new byte[0]));
    } catch (
        IOException lost) { // the next transaction, which finds the tree at rest, starts another
      close();
      return null;
    }
  }

  public synchronized boolean hasSession(long id) {
    return register.sessions().containsKey(id);
  }

  @Override
  public synchronized void close() {
    if (ledger != null) {
      ledger.close();
      ledger = null;
    }
    cache.close();
  }
}
