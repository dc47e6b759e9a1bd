package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Rewrites a stopped replica's data folder under other keys, or without any.
 *
 * @param next the owner's state that goes with the new folder
 */
public record Migration(SourceFolder source, Codec from, Codec to, OwnerState next) {
  /** From stock ZooKeeper's data. */
  public static Migration importing(SourceFolder source, OwnerState state, Secrets secrets)
      throws IOException {
    if (DataFolder.isMarked(source.folder())) {
      throw new BadInputException(source.folder() + " is encrypted already.");
    }
    return new Migration(source, Codec.NONE, Keys.present(state, secrets), state);
  }

  /** To stock ZooKeeper's data. */
  public static Migration exporting(SourceFolder source, Keys keys, OwnerState state) {
    return new Migration(source, keys, Codec.NONE, state);
  }

  /** To the keys of a state that has been {@linkplain OwnerState#rekeyed rekeyed}. */
  public static Migration rekeying(
      SourceFolder source, Keys old, OwnerState rekeyed, Secrets secrets) throws IOException {
    return new Migration(source, old, Keys.present(rekeyed, secrets), rekeyed);
  }

  /** Translates every node and writes nothing. Returns what was read. */
  public Database rehearse() throws IOException {
    Database database = source.load();
    new Conversion(database, from, to, source.progress()).rehearse();
    return database;
  }

  /**
   * Makes {@code target} whole or not at all, and returns what was read. The owner's state is saved
   * once the new data has been compared, and before the folder appears, so that no folder ever
   * exists under keys that the owner has no record of.
   */
  public Database write(Path target, StateStore store) throws IOException {
    return write(
        target,
        (folder, database) -> {
          source.copyMyIdTo(folder);
          store.save(next);
        });
  }

  /**
   * The same for an import from a replica that still runs. No replica serves the result before it
   * has the tail. It gets no myid, since it is for all of them.
   */
  public Database writeBase(Path target) throws IOException {
    return write(
        target,
        (folder, database) -> {
          long zxid = database.zxid();
          String id = HexFormat.of().formatHex(Crypto.random(16));
          DataFolder.markBase(folder, new Base(id, zxid, History.read(source, zxid).timeOf(zxid)));
        });
  }

  private interface LastStep {
    void finish(Path folder, Database database) throws IOException;
  }

  private Database write(Path target, LastStep last) throws IOException {
    Database database = source.load();
    SafeFiles.createFolder(
        target,
        folder -> {
          Ownership ownership = to instanceof Keys keys ? keys.ownership() : null;
          new Conversion(database, from, to, source.progress())
              .write(folder, ownership, database.zxid(), source.epoch());
          last.finish(folder, database);
        });
    return database;
  }
}
