package org.securekeeper.owner.internal.offline;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableSet;
import org.apache.zookeeper.server.persistence.FileTxnLog.FileTxnIterator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the logged transactions after some zxid, each once, and stops where one is missing or
 * damaged. It reads no further than it is asked to, so later damage does no harm.
 */
final class LogCursor implements Closeable {
  private final Path logs;
  private final NavigableSet<Long> snapshots;
  private @Nullable FileTxnIterator log;
  private long position;
  private String flaw = "";

  /** {@code snapshots} has the zxid in the name of each of the replica's snapshots. */
  LogCursor(Path logs, long after, NavigableSet<Long> snapshots) {
    this.logs = logs;
    this.position = after;
    this.snapshots = snapshots;
  }

  /** The zxid of the last transaction that {@link #next} has given, or where the cursor began. */
  long position() {
    return position;
  }

  /** Why the cursor has stopped before the end of the replica's data, or empty. */
  String flaw() {
    return flaw;
  }

  /** Null at the end of the logs, and at a {@link #flaw}. */
  @Nullable Transaction next() {
    if (!flaw.isEmpty()) {
      return null;
    }
    Transaction next;
    try {
      next = read();
    } catch (IOException e) {
      flaw = "the log is damaged after 0x%x (%s)".formatted(position, e.getMessage());
      return null;
    }
    // Zxids cannot show that the end of an epoch is missing, but the snapshot that filled it does.
    Long snapshot = snapshots.higher(position);
    if (snapshot != null && (next == null || snapshot < next.zxid())) {
      flaw = Transaction.gap(position, next == null ? snapshot : next.zxid());
    } else if (next != null && Transaction.hasGap(position, next.zxid())) {
      flaw = Transaction.gap(position, next.zxid());
    } else if (next != null) {
      position = next.zxid();
      return next;
    }
    return null;
  }

  private @Nullable Transaction read() throws IOException {
    if (log == null) {
      log = new FileTxnIterator(logs.toFile(), position, false);
    }
    while (log.getHeader() != null && log.getHeader().getZxid() <= position) {
      if (!log.next()) { // a follower may log a transaction twice, so this may take several
        return null;
      }
    }
    return log.getHeader() == null ? null : new Transaction(log.getHeader(), log.getTxn());
  }

  @Override
  public void close() throws IOException {
    if (log != null) {
      log.close();
    }
  }
}
