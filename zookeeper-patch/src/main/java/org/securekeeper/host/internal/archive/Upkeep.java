package org.securekeeper.host.internal.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.archive.Piece;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.KeptPaths;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.files.CheckedFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings an archive in line with what the owner wants kept: no less, and no more. For one thread.
 */
public final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final CheckedFile ERASED = new CheckedFile("erasure");
  private static final long RETRY_NANOS_MAX = TimeUnit.MINUTES.toNanos(1);

  private final Archive archive;

  /** The file says up to which purge the values have been erased. */
  private final Path erasedFile;

  private long erased = -1;
  private long expired;
  private List<Gap> unfilled = List.of();
  private long retryNanos;
  private long lastAttempt;

  private final byte[] deployment;
  private final LongSupplier pieceBytes;

  /** {@code pieceBytes} gives the most that it takes from another replica at once. */
  public Upkeep(Archive archive, byte[] deployment, LongSupplier pieceBytes) {
    this.deployment = deployment;
    this.pieceBytes = pieceBytes;
    this.archive = archive;
    this.erasedFile = archive.folder().resolve("erased");
  }

  /** {@code books} are those of a replica that serves. */
  public void run(Bookkeeper books, List<String> replicas) throws IOException {
    archive.syncFull();
    if (archive.isForked()) {
      return;
    }
    KeptPaths kept = books.kept();
    KeptPaths.Horizon horizon = kept.horizon();
    if (horizon.size() > expired) {
      archive.dropUpTo(horizon.size());
      archive.erase(new Gap(0, horizon.size()), kept);
      expired = horizon.size();
    }
    if (horizon.purged() > erased()) {
      archive.erase(new Gap(0, books.checkpoint().size()), kept);
      archive.sync(); // or a replay could bring a value back
      Files.deleteIfExists(erasedFile);
      ERASED.write(erasedFile, new WireWriter().u64(horizon.purged()));
      erased = horizon.purged();
    }
    fillGaps(books, replicas);
  }

  private long erased() {
    try {
      erased = erased < 0 ? ERASED.read(erasedFile).u64() : erased;
    } catch (IOException none) {
      erased = 0;
    }
    return erased;
  }

  private void fillGaps(Bookkeeper books, List<String> replicas) throws IOException {
    archive.cutStaleEnds();
    List<Gap> gaps = archive.gaps(books.kept().horizon().size());
    if (gaps.equals(unfilled) && System.nanoTime() - lastAttempt < retryNanos) {
      return;
    }
    for (Gap gap : gaps) {
      if (gap.to() > books.checkpoint().size()) {
        return; // the replica has new books by now, and only those know which values to keep
      }
      Gap rest = gap;
      for (String replica : replicas) {
        rest = fillFrom(replica, rest, books);
      }
      if (rest.size() <= 0) {
        LOG.info("The archive has got {} from other replicas", gap);
      } else if (!unfilled.contains(rest)) {
        LOG.warn("The archive lacks {}, and no other replica has given them yet", rest);
      }
    }
    List<Gap> left = archive.gaps(books.kept().horizon().size());
    retryNanos =
        left.equals(unfilled)
            ? Math.min(RETRY_NANOS_MAX, 2 * retryNanos)
            : TimeUnit.SECONDS.toNanos(1);
    unfilled = left;
    lastAttempt = System.nanoTime();
  }

  /** Returns what is left of the gap. */
  private Gap fillFrom(String replica, Gap gap, Bookkeeper books) {
    Gap rest = gap;
    try {
      while (rest.size() > 0 && !Thread.currentThread().isInterrupted()) {
        Piece piece =
            OtherReplicas.ask(replica, deployment, rest, books.pass(), pieceBytes.getAsLong());
        if (piece == null || Thread.currentThread().isInterrupted()) {
          break;
        }
        Gap filled = archive.fill(rest, piece);
        rest = new Gap(rest.from(), filled.from());
        archive.erase(filled, books.kept());
        archive.syncFull();
      }
    } catch (IOException e) {
      LOG.debug("{} has not filled the archive", replica, e);
    }
    return rest;
  }
}
