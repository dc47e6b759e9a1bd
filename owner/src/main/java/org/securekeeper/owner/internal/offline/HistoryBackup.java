package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Backs up a replica of a verified deployment. Without keys nobody can seal a newer tree, so the
 * backup is the last snapshot as it is, and a log of all that came after it.
 */
final class HistoryBackup {
  private HistoryBackup() {}

  /**
   * Fills an empty folder, with data that reaches {@code zxid} at least, and returns what ZooKeeper
   * would load from it.
   */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no body and no digest
  static Database write(
      SourceFolder source, Ownership ownership, long zxid, long epoch, Path folder)
      throws IOException {
    DataFolder.claim(folder, ownership);
    Path versioned = Files.createDirectory(folder.resolve(Layout.VERSIONED));
    Path snapshot = source.view().newestWholeSnapshot();
    SafeFiles.write(
        versioned.resolve(Layout.name(snapshot)),
        copy -> {
          try (OutputStream out = Files.newOutputStream(copy)) {
            Files.copy(snapshot, out);
          }
        });
    List<Transaction> since = History.read(source, Layout.zxid(snapshot)).since();
    for (Transaction one : since) { // a host's link could lead to a log that is in clear
      if (Envelope.of(one.header(), one.body()) == null && Envelope.isNeededBy(one.header())) {
        throw new DamagedFileException(
            "The write 0x%x in %s has no intent.".formatted(one.zxid(), source.folder()));
      }
    }
    FileTxnLog.setPreallocSize(0);
    try (FileTxnLog log = new FileTxnLog(versioned.toFile())) {
      for (Transaction one : since) {
        log.append(new Request(one.header(), one.body(), null));
      }
      log.commit();
    }
    if (since.isEmpty()) {
      SafeFiles.write(folder.resolve(DataFolder.COMPLETE), new byte[0]);
    }
    DataFolder.writeEpochs(folder, epoch);
    Database written = new SourceFolder(folder, null, source.progress()).load();
    if (written.zxid() < zxid) {
      throw new MachineException("The backup ends before the replica's data. Try again.");
    }
    return written;
  }
}
