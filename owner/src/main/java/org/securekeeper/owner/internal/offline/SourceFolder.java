package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.TextFiles;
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
 *
 * @param logFolder its dataLogDir, if that is another folder
 */
public record SourceFolder(Path folder, @Nullable Path logFolder, Progress progress) {
  public Database load() throws IOException {
    if (logFolder != null && !Files.isDirectory(logFolder)) {
      throw new BadInputException("There is no folder " + logFolder + ".");
    }
    progress.loading(folder);
    return Database.load(folder, logFolder == null ? folder : logFolder);
  }

  /** Refuses a folder to write to that is in use, or lies inside this one. */
  public void requireUsableTarget(Path target) throws IOException {
    SafeFiles.requireEmpty(target);
    for (Path source : logFolder == null ? List.of(folder) : List.of(folder, logFolder)) {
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
    return number("version-2/acceptedEpoch").orElse(0);
  }

  void copyMyIdTo(Path target) throws IOException {
    OptionalLong id = number("myid");
    if (id.isPresent()) {
      DataFolder.writeMyId(target, id.getAsLong());
    }
  }

  /** It follows no link, since a host's link could name any file of the owner's. */
  private OptionalLong number(String name) throws IOException {
    Path file = folder.resolve(name);
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return OptionalLong.empty();
    }
    String text =
        Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) ? TextFiles.read(file).strip() : "";
    if (!text.matches("\\d{1,10}")) {
      throw new DamagedFileException(file + " must be a plain file that holds a number.");
    }
    return OptionalLong.of(Long.parseLong(text));
  }
}
