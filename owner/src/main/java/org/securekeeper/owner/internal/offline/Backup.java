package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A replica's state at one zxid, in ciphertext. Reading and writing one needs no key.
 *
 * @param zxid at which a folder written from it starts
 */
public record Backup(
    Database database, Ownership ownership, long zxid, long epoch, Progress progress) {
  private static final int ATTEMPTS = 3;

  /** From a backup, or the folder of a stopped replica. */
  public static Backup read(SourceFolder source) throws IOException {
    Backup backup = read(source, 1);
    if (backup.database.hasHistory()) {
      throw new RefusedException(
          source.folder()
              + " is of a verified deployment, whose witnesses refuse a rollback. The owner starts a new era from it with 'securekeeper era'.");
    }
    return backup;
  }

  /**
   * Makes {@code target} a backup of a running replica, whole or not at all, and returns its data.
   */
  public static Database take(SourceFolder source, Path target) throws IOException {
    Backup backup = readRunning(source);
    Database[] written = {backup.database};
    if (backup.database.hasHistory()) {
      SafeFiles.createFolder(
          target,
          folder ->
              written[0] =
                  HistoryBackup.write(source, backup.ownership, backup.zxid, backup.epoch, folder));
    } else {
      backup.write(target, OptionalLong.empty());
    }
    return written[0];
  }

  /** The replica may be in the middle of a write, or purge a file that is about to be read. */
  public static Backup readRunning(SourceFolder source) throws IOException {
    return read(source, ATTEMPTS);
  }

  private static Backup read(SourceFolder source, int attempts) throws IOException {
    Ownership ownership = DataFolder.requireEncrypted(source.folder());
    Database database = load(source, attempts);
    long epoch = Math.max(source.epoch(), ZxidUtils.getEpochFromZxid(database.zxid()));
    return new Backup(database, ownership, database.zxid(), epoch, source.progress());
  }

  private static Database load(SourceFolder source, int attempts) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return source.loadCiphertext();
      } catch (IOException e) {
        if (attempt == attempts) {
          throw e;
        }
      }
    }
  }

  /** The same data so many epochs later, so that clients that saw newer data can reconnect. */
  public Backup later(int epochs) {
    long start = epochs == 0 ? zxid : ZxidUtils.makeZxid(epoch + epochs, 0);
    return new Backup(database, ownership, start, epoch + epochs, progress);
  }

  /** Makes {@code target} a data folder, whole or not at all. */
  public void write(Path target, OptionalLong myId) throws IOException {
    SafeFiles.createFolder(
        target,
        folder -> {
          new Conversion(database, Codec.NONE, Codec.NONE, progress)
              .write(folder, ownership, zxid, epoch);
          if (myId.isPresent()) {
            DataFolder.writeMyId(folder, myId.getAsLong());
          }
        });
  }
}
