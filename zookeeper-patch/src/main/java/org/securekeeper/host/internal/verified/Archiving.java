package org.securekeeper.host.internal.verified;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.DataTree;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.archive.Piece;
import org.securekeeper.history.internal.ledger.Archivist;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.witness.ArchiveField;
import org.securekeeper.host.internal.archive.ArchiveWriter;
import org.securekeeper.host.internal.archive.Inquiry;
import org.securekeeper.host.internal.archive.ReceiptAnswer;
import org.securekeeper.host.internal.archive.Rights;
import org.securekeeper.host.internal.archive.Upkeep;
import org.securekeeper.host.internal.archive.VersionsAnswer;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Request.ReadArchive;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's archive at work: its stamps, its upkeep, and its answers to clients and replicas. */
public final class Archiving {
  private static final Logger LOG = LoggerFactory.getLogger(Archiving.class);
  private static final int TICK_MILLIS = 1000;

  /** The rest of the replica, as it is now. */
  interface Surroundings {
    byte[] deployment();

    Witnesses witnesses();

    ArchiveField archiveField();

    /** Null unless it serves clients. */
    @Nullable Bookkeeper servedBooks();
  }

  /** Makes the body of a reply. It may wait for the disk, and for the witnesses. */
  public interface Answer {
    byte[] make() throws IOException, KeeperException, InterruptedException;
  }

  private interface Chore {
    void run(Bookkeeper books) throws IOException, InterruptedException;
  }

  private final Archive archive;
  private final Surroundings around;
  private final ArchiveWriter writer;
  private final Notary notary;
  private final ScheduledExecutorService chores =
      Executors.newScheduledThreadPool(2, new DefaultThreadFactory("securekeeper-archive", true));
  private final ExecutorService answers =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("securekeeper-inquiry", true));

  /** {@code bounds} are null unless the archive is a tenant's. */
  Archiving(Path folder, Surroundings around, @Nullable TenantBounds bounds) throws IOException {
    this.archive = new Archive(folder);
    this.around = around;
    this.writer = new ArchiveWriter(archive, bounds == null);
    this.notary = new Notary(archive);
    Upkeep upkeep =
        new Upkeep(
            archive,
            around.deployment(),
            bounds == null ? () -> Long.MAX_VALUE : bounds::pieceBytes);
    repeat(books -> stamp(Long.MAX_VALUE));
    repeat(books -> upkeep.run(books, around.archiveField().replicas()));
  }

  private void repeat(Chore chore) {
    String[] trouble = {""};
    Runnable once =
        () -> {
          try {
            Bookkeeper books = around.servedBooks();
            if (books != null) {
              writer.flush();
              chore.run(books);
              trouble[0] = "";
            }
          } catch (IOException | RuntimeException e) { // or there would be no next time
            if (!trouble[0].equals(e.toString()) && !chores.isShutdown()) {
              LOG.warn("Cannot look after the archive in {}: {}", archive.folder(), e.toString());
            }
            trouble[0] = e.toString();
          } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
          }
        };
    chores.scheduleWithFixedDelay(once, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void stamp(long point) throws IOException, InterruptedException {
    notary.stamp(point, around.witnesses(), around.archiveField().mandate());
  }

  Archive archive() {
    return archive;
  }

  /** For a tree that is about to be loaded. */
  Archivist forNewTree() {
    archive.reconsider();
    return writer;
  }

  Archivist writer() {
    return writer;
  }

  void flush() {
    writer.flush();
  }

  /** Takes note of the tree, which must not change meanwhile. The rest is done later. */
  public Answer begin(Inquiry inquiry, DataTree tree, Bookkeeper books, Rights rights) {
    if (!inquiry.isForReceipt()) {
      VersionsAnswer versions = VersionsAnswer.begin(inquiry, tree, books);
      return () -> versions.finish(archive, rights);
    }
    return () -> {
      ReceiptAnswer receipt = ReceiptAnswer.find(inquiry.zxid(), archive, books.kept().horizon());
      return receipt.finish(prove(receipt.archived().point()), tree, rights);
    };
  }

  private Archive.Proof prove(long point) throws IOException, InterruptedException {
    if (point > archive.stamped()) {
      stamp(point);
    }
    Archive.Proof proof = archive.prove(point);
    if (proof == null) {
      throw new RefusedException("no majority of the witnesses has signed its receipt");
    }
    return proof;
  }

  /** Runs what waits for an {@link Answer} off ZooKeeper's threads. */
  public void later(Runnable task) {
    answers.execute(task);
  }

  /** The whole message for another replica. */
  public byte[] answer(ReadArchive request, byte[] pass) throws IOException {
    byte[] proof = ReadArchive.of(request.from(), request.to(), pass).proof();
    if (pass.length == 0 || !MessageDigest.isEqual(proof, request.proof())) {
      throw new RefusedException("only a replica of its era may read its archive");
    }
    Piece piece = archive.pieceOf(new Gap(request.from(), request.to()));
    return Messages.encode(
        Messages.OK,
        piece == null
            ? List.of(new byte[0], new byte[0])
            : List.of(piece.segment(), piece.stamps()));
  }

  void close() {
    chores.shutdownNow();
    answers.shutdownNow();
    try {
      archive.close();
    } catch (IOException e) {
      LOG.warn("Cannot close the archive in {}: {}", archive.folder(), e.getMessage());
    }
  }
}
