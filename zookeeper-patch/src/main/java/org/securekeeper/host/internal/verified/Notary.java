package org.securekeeper.host.internal.verified;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.archive.Stamp;

/** Has the witnesses stamp the archive's entries, which says by when those were in the history. */
final class Notary {
  /** After so long a pause, it also gets a stamp of when the pause has ended. */
  private static final long PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Archive archive;
  private long lastStamp = System.nanoTime() - PAUSE_NANOS;

  Notary(Archive archive) {
    this.archive = archive;
  }

  /** Tries to have all that is committed stamped, unless a stamp covers {@code point} already. */
  synchronized void stamp(long point, Witnesses witnesses, byte[] mandate)
      throws IOException, InterruptedException {
    long size = witnesses.committedSize();
    if (Math.min(point, size) <= archive.stamped() || mandate.length == 0 || archive.isForked()) {
      return;
    }
    boolean paused = System.nanoTime() - lastStamp >= PAUSE_NANOS;
    Stamp ending = paused ? witnesses.cosign(archive.stamped(), mandate) : null;
    Stamp stamp = witnesses.cosign(size, mandate);
    if (stamp != null) {
      if (ending != null) {
        archive.add(ending);
      }
      archive.add(stamp);
      lastStamp = System.nanoTime();
    }
  }
}
