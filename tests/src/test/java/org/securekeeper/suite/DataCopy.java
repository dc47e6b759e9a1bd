package org.securekeeper.suite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.TxnLogEntry;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.FileTxnLog.FileTxnIterator;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.securekeeper.kit.Folders;
import org.securekeeper.protocol.internal.files.DataFolder;

/** A copy of a replica's data folder, whose files are changed with ZooKeeper's own code. */
record DataCopy(Path home) {
  static DataCopy of(Path data, Path parent) throws IOException {
    return new DataCopy(Folders.copy(data, Files.createTempDirectory(parent, "copy").resolve("d")));
  }

  private File versioned() {
    return home.resolve("version-2").toFile();
  }

  Path snapshot(long zxid) {
    return versioned().toPath().resolve("snapshot." + Long.toHexString(zxid));
  }

  /** The zxids in their names, in rising order. */
  List<Long> snapshots() throws IOException {
    return DataFolder.files(home, "snapshot").stream()
        .map(file -> Long.parseLong(file.toString().replaceAll(".*\\.", ""), 16))
        .sorted()
        .toList();
  }

  DataCopy keepSnapshots(Long... kept) throws IOException {
    for (long zxid : snapshots()) {
      if (!List.of(kept).contains(zxid)) {
        Files.delete(snapshot(zxid));
      }
    }
    return this;
  }

  private List<TxnLogEntry> log() throws IOException {
    List<TxnLogEntry> entries = new ArrayList<>();
    try (FileTxnIterator log = new FileTxnIterator(versioned(), 0)) {
      for (boolean more = log.getHeader() != null; more; more = log.next()) {
        entries.add(new TxnLogEntry(log.getTxn(), log.getHeader(), log.getDigest()));
      }
    }
    return entries;
  }

  /** Replaces the logs by one, with the transactions as {@code edit} leaves them. */
  DataCopy editLog(Consumer<List<TxnLogEntry>> edit) throws IOException {
    List<TxnLogEntry> entries = log();
    edit.accept(entries);
    for (Path file : DataFolder.files(home, "log")) {
      Files.delete(file);
    }
    FileTxnLog.setPreallocSize(8192);
    try (FileTxnLog log = new FileTxnLog(versioned())) {
      for (TxnLogEntry one : entries) {
        log.append(new Request(one.getHeader(), one.getTxn(), one.getDigest()));
      }
      log.commit();
    }
    return this;
  }

  /**
   * Adds a snapshot that is as fuzzy as one can be, and as hard to recognise: ZooKeeper wrote the
   * root before {@code content} changed its children, and the sessions before any ephemeral went.
   *
   * @param name the last transaction before it began
   * @param trailer the last that was complete when it ended; negative to leave the trailer out
   * @param content the last whose effects it has
   */
  DataCopy addSnapshot(long name, long trailer, long content) throws Exception {
    DataTree tree =
        new DataTree() {
          @Override
          public boolean serializeZxidDigest(OutputArchive out) throws IOException {
            return trailer >= 0 && super.serializeZxidDigest(out);
          }

          @Override
          public boolean serializeLastProcessedZxid(OutputArchive out) throws IOException {
            return trailer >= 0 && super.serializeLastProcessedZxid(out);
          }
        };
    Map<Long, Integer> sessions = new HashMap<>();
    FileTxnSnapLog files = new FileTxnSnapLog(home.toFile(), home.toFile());
    DataNode root = tree.getNode("/");
    for (TxnLogEntry one : log()) {
      long zxid = one.getHeader().getZxid();
      if (zxid > content) {
        break;
      }
      long pzxid = root.stat.getPzxid();
      boolean hidden =
          zxid > name
              && one.getTxn() instanceof CloseSessionTxn close
              && !close.getPaths2Delete().isEmpty();
      files.processTransaction(
          one.getHeader(), tree, hidden ? new HashMap<>() : sessions, one.getTxn());
      if (zxid > name) {
        root.stat.setPzxid(pzxid);
      }
    }
    files.close();
    tree.lastProcessedZxid = trailer;
    new FileSnap(versioned()).serialize(tree, sessions, snapshot(name).toFile(), false);
    return this;
  }
}
