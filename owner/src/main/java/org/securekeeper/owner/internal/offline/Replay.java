package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.HistoryTree;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * Loads one snapshot, and applies the logs to it up to a chosen zxid.
 *
 * <p>A snapshot is named after the last transaction before ZooKeeper began to write it, and the
 * tree went on changing meanwhile. Its trailer names the last transaction that was complete when
 * the writing ended. The one after that may have been under way, and so be in the snapshot too.
 */
final class Replay {
  /** What has come of one attempt. */
  sealed interface Outcome {}

  /** Exactly the state just after the transaction. */
  record Reached(Database database) implements Outcome {}

  /**
   * The snapshot may hold effects of later transactions, so it serves from {@code zxid} at best.
   */
  record TooNew(long zxid) implements Outcome {}

  /** The snapshot cannot be read. */
  record Unreadable() implements Outcome {}

  /**
   * The logs do not lead from the snapshot to the transaction, nor would they from an older one.
   */
  record Missed(String cause) implements Outcome {}

  private final View view;
  private final Path snapshot;
  private final NavigableSet<Long> snapshots = new TreeSet<>();

  Replay(View view, Path snapshot) {
    this.view = view;
    this.snapshot = snapshot;
    view.snapshotFiles().forEach(file -> snapshots.add(Layout.zxid(file)));
  }

  /** The zxid in the snapshot's name. */
  long start() {
    return Layout.zxid(snapshot);
  }

  String name() {
    return Layout.name(snapshot);
  }

  /** The last zxid to which the logs lead from the snapshot. */
  long last() throws IOException {
    return read(
        (folder, log) -> {
          while (log.next() != null) {
            // only the position counts
          }
          return log.position();
        });
  }

  /** {@code zxid} must be {@link #start} or later. */
  Outcome attempt(long zxid) throws IOException {
    return read((folder, log) -> attempt(folder, log, zxid));
  }

  private Outcome attempt(Path folder, LogCursor log, long zxid) throws IOException {
    HistoryTree tree = new HistoryTree();
    Map<Long, Integer> sessions = new HashMap<>();
    OptionalLong end;
    try {
      end = SnapshotLoader.load(snapshot, tree, sessions);
    } catch (IOException | RuntimeException damaged) {
      return new Unreadable();
    }
    if (end.orElse(zxid) > zxid) {
      return new TooNew(end.getAsLong());
    }
    Transaction beyond = apply(folder, log, tree, sessions, zxid);
    if (beyond != null || log.position() < zxid) {
      return new Missed(whyMissed(log, tree.lastProcessedZxid, beyond));
    }
    Database database = new Database(tree, sessions, zxid);
    long latest = latestEffect(database, log, end);
    return latest > zxid ? new TooNew(latest) : new Reached(database);
  }

  private static String whyMissed(LogCursor log, long applied, @Nullable Transaction beyond) {
    if (beyond != null) {
      return "no transaction has that zxid, since 0x%x is followed by 0x%x"
          .formatted(applied, beyond.zxid());
    }
    return log.flaw().isEmpty() ? "its last transaction is 0x%x".formatted(applied) : log.flaw();
  }

  /**
   * The last transaction that may have left something in {@code database}, if that is a later one.
   */
  private static long latestEffect(Database database, LogCursor log, OptionalLong end)
      throws IOException {
    LaterEffects effects = new LaterEffects(database);
    long latest = effects.highestStamp();
    while (log.position() <= end.orElse(Long.MAX_VALUE)) {
      Transaction later = log.next();
      if (later == null) { // what the logs lack cannot be looked for
        return log.flaw().isEmpty() ? latest : Math.max(latest, log.position() + 1);
      }
      latest = effects.mayInclude(later) ? Math.max(latest, later.zxid()) : latest;
    }
    return latest;
  }

  /** Repeats an attempt that has reached {@code zxid}, into a tree that is still empty. */
  Database repeat(HistoryTree tree, long zxid) throws IOException {
    Database database = upTo(tree, zxid);
    if (database.zxid() != zxid) {
      throw new DamagedFileException(snapshot + " or its logs changed while they were read.");
    }
    return database;
  }

  /** Goes on to {@link #last}, in a tree that is still empty. */
  Database toLast(HistoryTree tree) throws IOException {
    return upTo(tree, Long.MAX_VALUE);
  }

  private Database upTo(HistoryTree tree, long zxid) throws IOException {
    return read(
        (folder, log) -> {
          Map<Long, Integer> sessions = new HashMap<>();
          SnapshotLoader.load(snapshot, tree, sessions);
          apply(folder, log, tree, sessions, zxid);
          return new Database(tree, sessions, tree.applied());
        });
  }

  /** Returns the transaction that it has stopped at, if the logs pass over {@code zxid}. */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no body
  static @Nullable Transaction apply(
      Path folder, LogCursor log, DataTree tree, Map<Long, Integer> sessions, long zxid)
      throws IOException {
    FileTxnSnapLog files = new FileTxnSnapLog(folder.toFile(), folder.toFile());
    try {
      while (log.position() < zxid) {
        Transaction next = log.next();
        if (next == null || next.zxid() > zxid) {
          return next;
        }
        files.processTransaction(next.header(), tree, sessions, next.body());
      }
      return null;
    } catch (KeeperException.NoNodeException e) {
      throw new DamagedFileException("the transaction 0x%x fails".formatted(log.position()), e);
    } finally {
      files.close();
    }
  }

  private interface Reader<T> {
    T read(Path folder, LogCursor log) throws IOException;
  }

  private <T> T read(Reader<T> reader) throws IOException {
    return view.read(
        start(),
        folder -> {
          try (LogCursor log =
              new LogCursor(folder.resolve(Layout.VERSIONED), start(), snapshots)) {
            return reader.read(folder, log);
          }
        });
  }
}
