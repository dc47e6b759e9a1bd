package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.server.persistence.FileTxnLog.FileTxnIterator;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.CheckedFile;

/**
 * What one replica's files say of the time since some zxid.
 *
 * @param before the last logged transaction up to that zxid, if the logs reach back so far
 * @param since all later ones
 * @param snapshots the zxids of the replica's snapshots, in rising order
 */
record History(@Nullable TxnHeader before, List<Transaction> since, List<Long> snapshots) {
  static History read(SourceFolder source, long zxid) throws IOException {
    View view = source.view();
    List<Long> snapshots = view.wholeSnapshots();
    History history =
        view.read(zxid, folder -> scan(folder.resolve(Layout.VERSIONED), zxid, snapshots));
    view.requireNoStrayAfter(Math.max(zxid, history.last()));
    return history;
  }

  private static History scan(Path logs, long zxid, List<Long> snapshots) throws IOException {
    TxnHeader before = null;
    List<Transaction> since = new ArrayList<>();
    long size = 0;
    try (FileTxnIterator log = new FileTxnIterator(logs.toFile(), zxid, false)) {
      for (boolean more = log.getHeader() != null; more; more = log.next()) {
        Transaction transaction = new Transaction(log.getHeader(), log.getTxn());
        long latest = since.isEmpty() ? zxid : since.get(since.size() - 1).zxid();
        if (transaction.zxid() > latest) {
          since.add(transaction);
          size += transaction.toBytes().length;
          CheckedFile.requireSize(logs, size);
        } else if (since.isEmpty()) { // a follower may log a transaction twice
          before = transaction.header();
        }
      }
    }
    return new History(before, since, snapshots);
  }

  /** The highest zxid in the logs or snapshots. */
  long last() {
    long logged =
        !since.isEmpty()
            ? since.get(since.size() - 1).zxid()
            : before == null ? 0 : before.getZxid();
    return snapshots.isEmpty() ? logged : Math.max(logged, snapshots.get(snapshots.size() - 1));
  }

  /** When the transaction {@code zxid} was made, or 0 if it is not {@code before}. */
  long timeOf(long zxid) {
    return before != null && before.getZxid() == zxid ? before.getTime() : 0;
  }

  /** Why {@code base} and these transactions together are not the replica's state; or empty. */
  String flaw(Base base) {
    long time = timeOf(base.zxid());
    if (time != 0 && base.time() != 0 && time != base.time()) {
      return "it belongs to another ensemble than the base";
    }
    if (time == 0 && !startsFrom(base.zxid())) {
      return before == null
          ? "its logs do not reach back to the base"
          : "it lacks the base's last transaction, 0x%x, which was perhaps never committed"
              .formatted(base.zxid());
    }
    long last = base.zxid();
    Set<Long> logged = new HashSet<>();
    for (Transaction transaction : since) {
      if (Transaction.hasGap(last, transaction.zxid())) {
        return Transaction.gap(last, transaction.zxid());
      }
      last = transaction.zxid();
      logged.add(last);
    }
    // Zxids cannot show that the end of an epoch is missing, but the snapshot that filled it does.
    return snapshots.stream()
        .filter(zxid -> zxid > base.zxid() && !logged.contains(zxid))
        .map("it got the state at 0x%x as a snapshot, so its logs are not complete"::formatted)
        .findFirst()
        .orElse("");
  }

  /** Whether the state at a zxid that is not in the logs was nevertheless this replica's. */
  private boolean startsFrom(long zxid) {
    boolean startOfEpoch = ZxidUtils.getCounterFromZxid(zxid) == 0; // which is no transaction
    return snapshots.contains(zxid)
        || (!since.isEmpty() && since.get(0).zxid() == zxid + 1)
        || (startOfEpoch && before != null);
  }
}
