package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.CheckedFile;

/** A folder into which hosts put their excerpts as their replicas stop. */
final class Inbox {
  private final Path folder;
  private final Base base;
  private final Set<Long> dead;
  private final Progress progress;
  private final Map<Path, String> seen = new HashMap<>();
  private final Map<Path, Excerpt> whole = new TreeMap<>();

  Inbox(Path folder, Base base, Set<Long> dead, Progress progress) {
    this.folder = folder;
    this.base = base;
    this.dead = dead;
    this.progress = progress;
  }

  /** Returns once every replica that is not dead has stopped. */
  Excerpts await() throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new BadInputException("There is no folder " + folder + ".");
    }
    readChanges();
    if (whole.values().stream().anyMatch(Excerpt::stopped)) {
      throw new BadInputException(
          folder
              + " already has an excerpt of a stopped replica. It may be outdated. Delete the excerpts, and make them again once this command waits.");
    }
    if (!whole.isEmpty()) { // the rehearsal's show a mistake before the outage begins
      excerpts().requireOneEnsemble();
    }
    progress.note("waiting for excerpts in " + folder);
    while (!readChanges() || whole.isEmpty() || !haveAllStopped()) {
      LockSupport.parkNanos(CheckedFile.POLL.toNanos());
    }
    return excerpts();
  }

  private boolean haveAllStopped() {
    Set<Long> missing = excerpts().missing(false);
    if (!missing.isEmpty()) {
      progress.note("still waiting for the replicas " + missing + " to stop");
    }
    return missing.isEmpty();
  }

  private Excerpts excerpts() {
    return new Excerpts(List.copyOf(whole.values()), dead);
  }

  /** Returns whether there were any. */
  private boolean readChanges() throws IOException {
    List<Path> files = Excerpts.files(folder);
    seen.keySet().retainAll(files);
    boolean changed = whole.keySet().retainAll(files);
    for (Path file : files) {
      String state = CheckedFile.state(file);
      if (!state.equals(seen.put(file, state))) {
        changed = true;
        whole.remove(file);
        try {
          whole.put(file, Excerpts.readOne(file, base));
        } catch (DamagedFileException | NoSuchFileException beingCopied) {
          progress.note("still waiting: " + beingCopied.getMessage());
        }
      }
    }
    return changed;
  }
}
