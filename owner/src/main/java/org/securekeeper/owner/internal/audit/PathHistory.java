package org.securekeeper.owner.internal.audit;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.server.DataNode;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Change;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Version;
import org.securekeeper.jni.Refusal;
import org.securekeeper.owner.internal.offline.CheckedHistory;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.protocol.internal.IntentType;

/** Each value that one path has had, from the archive and, for the present one, from the tree. */
public final class PathHistory {
  /** What became of a value, or of the node. */
  public enum State {
    /** It is shown, and has been replaced. */
    OLD,
    PRESENT,
    DELETED,
    /** The owner has purged it, or it has expired. */
    ERASED,
    /** No keep line covered the path when it was replaced. */
    UNKEPT,
    /** This folder lacks it. */
    MISSING
  }

  /**
   * One write, or deletion.
   *
   * @param confirmed whether the witnesses confirm the time
   * @param writer nobody, if the write is older than the archive
   * @param value null unless it is shown, or if it was null
   */
  public record Row(
      long zxid,
      Instant time,
      boolean confirmed,
      Actor writer,
      State state,
      byte @Nullable [] value) {
    private Row with(State next, byte @Nullable [] shown) {
      return new Row(zxid, time, confirmed, writer, next, shown);
    }
  }

  /** Gets the rows, the oldest first. */
  public interface Sink {
    void accept(Row row) throws IOException;
  }

  private final Keys keys;
  private final String path;
  private final String stored;
  private final Sink sink;
  private final List<String> faults = new ArrayList<>();

  /** The last write, until its value is known. */
  private @Nullable Row written;

  /** Null if it fails its check. */
  private @Nullable CheckedHistory tree;

  /** Whether the tree is of a proved point, and no entry since can have changed the path. */
  private boolean current;

  private @Nullable Archived last;
  private long lastZxid;
  private long erasedUpTo;
  private long forgottenUpTo;

  private PathHistory(Keys keys, String path, Sink sink) throws IOException {
    this.keys = keys;
    this.path = path;
    this.stored = keys.cipher().encryptPath(path);
    this.sink = sink;
  }

  /** Returns what is wrong with the values, beside the faults of {@code audit} itself. */
  public static List<String> tell(String path, Audit audit, Sink sink) throws IOException {
    PathHistory history = new PathHistory(audit.keys(), path, sink);
    history.loadTree(audit);
    audit.forEach(history::follow);
    history.tellPresent();
    if (history.erasedUpTo > history.forgottenUpTo) {
      history.faults.add(
          "The archive lacks the value that zxid 0x%x has replaced, and the owner has not let it go."
              .formatted(history.erasedUpTo));
    }
    return history.faults;
  }

  private void loadTree(Audit audit) {
    try {
      tree = audit.tree();
    } catch (IOException e) {
      faults.add("The present value cannot be read: " + e.getMessage());
    }
  }

  private void follow(Audit.Proved proved) throws IOException {
    Archived one = proved.archived();
    current &= last != null && last.point() + 1 == one.point();
    tellChanges(proved);
    current |= tree != null && Arrays.equals(tree.checkpoint().head(), one.head());
    last = one;
  }

  private void tellChanges(Audit.Proved proved) throws IOException {
    Entry entry = proved.entry();
    Intent intent = entry.intent();
    lastZxid = entry.zxid();
    if (intent != null
        && intent.type() == IntentType.FORGET
        && List.of("", stored).contains(intent.path())) {
      forgottenUpTo = Math.max(forgottenUpTo, intent.cited());
    }
    List<Change> replacements = entry.replacements();
    List<OldValue> values = proved.archived().values();
    for (int i = 0; i < replacements.size(); i++) {
      if (replacements.get(i).path().equals(stored)) {
        tellReplaced(replacements.get(i), i < values.size() ? values.get(i) : OldValue.ERASED);
      }
    }
    Event outcome = null; // of a multi, nothing else was ever to be seen
    for (Event event : proved.events()) {
      outcome =
          event.path().equals(path) && event.outcome().equals(Event.OK) && changes(event)
              ? event
              : outcome;
    }
    if (outcome != null) {
      tellWrite(outcome, proved.when());
    }
  }

  private static boolean changes(Event event) {
    return (event.hash().length > 0 && !event.operation().equals(Event.CHARTER))
        || event.operation().startsWith("delete")
        || event.operation().equals("closeSession");
  }

  private void tellWrite(Event event, When when) throws IOException {
    current = false;
    if (written != null) {
      sink.accept(written);
    }
    Row row = new Row(lastZxid, when.time(), when.confirmed(), event.actor(), State.UNKEPT, null);
    written = event.hash().length > 0 ? row : null;
    if (written == null) {
      sink.accept(row.with(State.DELETED, null));
    }
  }

  /** With its writer, if the archive reaches back to that. */
  private Row rowOf(long zxid, long time) throws IOException {
    Row known = written;
    written = null;
    if (known != null && known.zxid() == zxid) {
      return known;
    }
    if (known != null) {
      sink.accept(known);
    }
    return new Row(zxid, Instant.ofEpochMilli(time), false, Actor.NOBODY, State.UNKEPT, null);
  }

  private void tellReplaced(Change change, OldValue old) throws IOException {
    Version version = Objects.requireNonNull(change.added());
    Row row = rowOf(version.zxid(), version.time());
    if (!change.kept()) {
      sink.accept(row);
    } else if (old.data().length == 0) {
      erasedUpTo = lastZxid;
      sink.accept(row.with(State.ERASED, null));
    } else {
      sink.accept(decrypted(row, State.OLD, version.names(old.data()) ? old.data() : new byte[1]));
    }
  }

  private Row decrypted(Row row, State state, byte[] payload) throws IOException {
    try {
      return row.with(state, keys.data(false, path, payload));
    } catch (Refusal forged) {
      if (faults.isEmpty()) {
        faults.add("The value of zxid 0x%x has been altered.".formatted(row.zxid()));
      }
      return row.with(State.MISSING, null);
    }
  }

  /** A host can hand over any earlier tree, or a fork's. Each passes the ledger's check. */
  private @Nullable DataNode presentNode() throws IOException {
    if (tree == null) {
      return null;
    }
    if (!current && last != null && !tree.contains(last.point(), last.head())) {
      faults.add(
          "The tree in this folder is not the one that its archive leads to, so the present value is unknown. If the replica is running, run it again.");
      return null;
    }
    return tree.source().load().tree().getNode(stored);
  }

  private void tellPresent() throws IOException {
    DataNode node = presentNode();
    boolean fits =
        node != null
            && node.getData() != null
            && node.getData().length > 0
            && (written == null
                ? node.stat.getMzxid() <= lastZxid || lastZxid == 0
                : node.stat.getMzxid() == written.zxid());
    if (node != null && fits) {
      sink.accept(
          decrypted(
              rowOf(node.stat.getMzxid(), node.stat.getMtime()), State.PRESENT, node.getData()));
    } else if (written != null) {
      sink.accept(written.with(State.MISSING, null));
      faults.add(
          "The tree in this folder lacks the value of zxid 0x%x. If the node has changed meanwhile, run it again."
              .formatted(written.zxid()));
    }
  }
}
