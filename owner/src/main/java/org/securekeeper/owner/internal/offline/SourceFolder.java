package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.zookeeper.server.DataTree;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.ForeignDataException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * The data folder that an offline job reads, and never changes. It comes from a host, so nothing in
 * it is trusted.
 */
public final class SourceFolder {
  private final Path named;
  private final Path namedLog;
  private final Layout data;
  private final Layout log;
  private final Progress progress;
  private @Nullable Database fixed;

  /** {@code logFolder} is its dataLogDir, if that is another folder. */
  public SourceFolder(Path folder, @Nullable Path logFolder, Progress progress) throws IOException {
    named = folder;
    namedLog = logFolder == null ? folder : logFolder;
    data = Layout.of(named);
    log = Layout.of(namedLog);
    this.progress = progress;
  }

  /** The dataDir, also if the user has named its version-2. */
  public Path folder() {
    return data.home();
  }

  Progress progress() {
    return progress;
  }

  /** A folder that always gives {@code database}, whatever happens to the files meanwhile. */
  SourceFolder fixedTo(Database database) throws IOException {
    SourceFolder same = new SourceFolder(named, namedLog, progress);
    same.fixed = database;
    return same;
  }

  public Database load() throws IOException {
    if (fixed != null) {
      return fixed;
    }
    announce();
    return Database.load(named, namedLog);
  }

  Database loadInto(DataTree tree) throws IOException {
    announce();
    return Database.load(named, namedLog, tree);
  }

  /** For a job that chooses the snapshot itself. The folder passes the checks of {@link #load}. */
  View viewForLoading() throws IOException {
    announce();
    return View.withLogs(named, namedLog);
  }

  private void announce() throws IOException {
    requireLogFolder();
    for (Path link : outwardLinks()) {
      requireNoExport(link);
      progress.note("following the link " + link + " to " + link.toRealPath());
    }
    progress.loading(named);
  }

  /** What export has decrypted is the owner's, and no host's link may bring it into a job. */
  private static void requireNoExport(Path link) throws IOException {
    Path real = link.toRealPath();
    Path home = Layout.of(Files.isDirectory(real) ? real : SafeFiles.parent(real)).home();
    if (Files.exists(home.resolve(DataFolder.COMPLETE)) && !DataFolder.isMarked(home)) {
      throw new ForeignDataException(
          "%s is a link into %s, which export wrote. If you mean that folder, name it with --from."
              .formatted(link, home));
    }
  }

  /**
   * For a job that copies nodes as they are, for hosts to read. A host's link could lead it to
   * plaintext that the owner has, so what comes by way of a link, or from a log folder without the
   * same mark, must look encrypted.
   */
  Database loadCiphertext() throws IOException {
    Database database = load();
    Optional<String> doubt = doubt();
    if (doubt.isPresent()) {
      database.walk(
          (path, node) -> {
            if (!Ciphertext.resembles(path, node)) {
              throw new ForeignDataException(
                  doubt.get()
                      + ", and not all the data is encrypted. Copy the whole folder again on its host, with the files in place of any links.");
            }
          });
    }
    return database;
  }

  /** Why some of the files may not be the replica's own. */
  private Optional<String> doubt() throws IOException {
    List<Path> links = outwardLinks();
    if (!links.isEmpty()) {
      return Optional.of(links.get(0) + " is a link out of the folder");
    }
    if (log.equals(data)) {
      return Optional.empty();
    }
    if (Files.isSymbolicLink(namedLog) || Files.isSymbolicLink(log.home())) {
      return Optional.of(namedLog + " is reached by a link");
    }
    return hasLogFolderTheSameMark()
        ? Optional.empty()
        : Optional.of(namedLog + " lacks the securekeeper.format of " + named);
  }

  private boolean hasLogFolderTheSameMark() throws IOException {
    try {
      return DataFolder.isMarked(log.home())
          && DataFolder.ownership(log.home()).equals(DataFolder.ownership(data.home()));
    } catch (DamagedFileException unreadable) {
      return false;
    }
  }

  View view() throws IOException {
    requireLogFolder();
    return new View(data, log);
  }

  private void requireLogFolder() throws IOException {
    if (!Files.isDirectory(namedLog)) {
      throw new BadInputException("There is no folder " + namedLog + ".");
    }
    if (!log.equals(data) && !log.mayBeLogFolder()) {
      throw new BadInputException(
          namedLog + " has neither version-2 nor transaction logs. Name zoo.cfg's dataLogDir.");
    }
  }

  private List<Path> outwardLinks() throws IOException {
    return Stream.concat(data.outwardLinks().stream(), log.outwardLinks().stream())
        .distinct()
        .toList();
  }

  /** Refuses a folder to write to that is in use, or lies inside this one. */
  public void requireUsableTarget(Path target) throws IOException {
    SafeFiles.requireEmpty(target);
    for (Path source : List.of(named, data.files(), namedLog, log.files())) {
      if (SafeFiles.liesIn(target, source)) {
        throw new BadInputException(target + " lies inside the source. Name a folder outside it.");
      }
    }
  }

  /**
   * The keys that open this folder. Its mark says which, but that is only the host's word.
   *
   * @param retiredToo whether to accept data from before a rekey
   */
  public Keys keys(OwnerState state, Secrets secrets, boolean retiredToo) throws IOException {
    Path folder = folder();
    Ownership found = DataFolder.requireEncrypted(folder);
    Ownership present = state.ownership(state.keys().keySet());
    if (!found.deployment().equals(present.deployment())
        || found.keySet() < 1
        || found.keySet() > present.keySet()) {
      throw DataFolder.foreign(folder, found, present);
    }
    if (found.keySet() < present.keySet() && !retiredToo) {
      throw new ForeignDataException(
          folder
              + " is under keys that rekey has retired, so whoever learnt those could have forged it. If you trust it, pass --old-keys.");
    }
    return new Keys(state, secrets, found.keySet());
  }

  /** The highest epoch that this replica has promised to follow, or 0. */
  long epoch() throws IOException {
    return Layout.number(data.files().resolve("acceptedEpoch"), progress).orElse(0);
  }

  /** The epoch of the last leader that this replica has caught up with, or 0. */
  long currentEpoch() throws IOException {
    return Layout.number(data.files().resolve("currentEpoch"), progress).orElse(0);
  }

  void copyMyIdTo(Path target) throws IOException {
    OptionalLong id = Layout.number(folder().resolve("myid"), progress);
    if (id.isPresent()) {
      DataFolder.writeMyId(target, id.getAsLong());
    }
  }
}
