package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private final Progress progress;
  private final Map<Path, String> seen = new HashMap<>();
  private final Map<Path, Excerpt> whole = new TreeMap<>();

  Inbox(Path folder, Base base, Progress progress) {
    this.folder = folder;
    this.base = base;
    this.progress = progress;
  }

  /** Returns as soon as there are enough. */
  Excerpts await() throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new BadInputException("There is no folder " + folder + ".");
    }
    readChanges();
    if (whole.values().stream().anyMatch(Excerpt::stopped)) {
      throw new BadInputException(
          folder
              + " already has an excerpt of a stopped replica. If ZooKeeper has run since, delete it. Otherwise leave out --wait.");
    }
    progress.note("waiting for excerpts in " + folder);
    while (!readChanges() || whole.isEmpty() || !excerpts().areDecisive()) {
      LockSupport.parkNanos(CheckedFile.POLL.toNanos());
    }
    return excerpts();
  }

  private Excerpts excerpts() {
    return new Excerpts(List.copyOf(whole.values()));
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
