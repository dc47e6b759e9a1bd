package org.securekeeper.history.internal.archive;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Archivist;
import org.securekeeper.history.internal.ledger.Change;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.KeptPaths;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's copy of one era's entries, with the values that they have replaced, and the
 * witnesses' stamps. It outlasts ZooKeeper's logs. It is all ciphertext, and nobody need trust it.
 *
 * <p>What a crash takes from its end comes again when ZooKeeper replays its log, as long as {@link
 * #sync} precedes each snapshot. Any thread may use it.
 */
public final class Archive implements AutoCloseable {
  /** In a data folder. */
  public static final String FOLDER = "archive";

  private static final Logger LOG = LoggerFactory.getLogger(Archive.class);
  private static final int PIECE_SIZE = 4 << 20;

  /**
   * What shows that an entry is in the history.
   *
   * @param before the head that it follows
   * @param path from its leaf to the root of {@code stamp}
   */
  public record Proof(byte[] before, List<byte[]> path, Stamp stamp) {}

  private final Path folder;
  private final Segments segments;
  private final Object syncing = new Object();
  private volatile long stamped;

  /** Linux may drop what it has failed to write, and report success the next time. */
  private volatile @Nullable SyncFailedException lost;

  /** Whether the replica follows a history that contradicts a stamp. */
  private boolean forked;

  public Archive(Path folder) throws IOException {
    SafeFiles.createPrivateDirectories(folder);
    this.folder = folder;
    this.segments = new Segments(folder);
    List<Segment> all = segments.all();
    for (int i = all.size() - 1; i >= 0 && stamped == 0; i--) {
      stamped = lastStampIn(all.get(i), 0);
    }
  }

  /** Where a data folder has the archive of the era that starts with {@code head}. */
  public static Path folderOf(Path dataDir, int era, byte[] head) {
    return dataDir
        .resolve(FOLDER)
        .resolve("era-" + era + "-" + HexFormat.of().formatHex(head, 0, 4));
  }

  private static long lastStampIn(Segment segment, long otherwise) throws IOException {
    return Stamp.of(segment.file()).stream().map(Stamp::size).reduce(otherwise, Math::max);
  }

  public Path folder() {
    return folder;
  }

  /**
   * Takes an entry, unless it has that already. Another in its place was a proposal that has been
   * dropped, and goes. But what the witnesses have stamped never gives way.
   */
  public synchronized void add(Archived entry, Archivist.Before before) throws IOException {
    if (forked || (entry.point() <= end() && !makeRoomFor(entry))) {
      return;
    }
    Segment last = segments.reaching(entry.point() - 1);
    if (last == null || !last.takes(entry.point(), before.head())) {
      Point start = startAfter(last, entry.point() - 1, before);
      last = Segment.create(folder, segments.files, start);
      segments.add(last);
    }
    last.add(entry);
    if (entry.point() < end()) {
      last.rest();
    }
  }

  private static Point startAfter(@Nullable Segment last, long size, Archivist.Before before)
      throws IOException {
    if (last == null) {
      return before.point();
    }
    last.rest();
    boolean joins = last.end() == size && Arrays.equals(last.head(size), before.head());
    return joins ? last.point(size) : before.point();
  }

  private boolean makeRoomFor(Archived entry) throws IOException {
    Segment home = segments.of(entry.point());
    if (home == null) { // a power failure can take the end of one segment, and leave the next
      Segment before = segments.reaching(entry.point() - 1);
      return before != null && entry.point() == before.end() + 1;
    }
    if (Arrays.equals(home.head(entry.point()), entry.head())) {
      return false;
    }
    if (entry.point() <= stamped) {
      forked = true;
      LOG.error(
          "The archive in {} has another entry {} than this replica's data, and stays as it is.",
          folder,
          entry.point());
      return false;
    }
    for (Segment later : List.copyOf(segments.after(one -> one.end() < entry.point()))) {
      segments.cut(later, entry.point() - 1);
    }
    return true;
  }

  /** Call it when the replica loads its data anew. */
  public synchronized void reconsider() {
    forked = false;
  }

  public synchronized boolean isForked() {
    return forked;
  }

  /** Hands what it has to the operating system. */
  public synchronized void flush() throws IOException {
    SyncFailedException failed = lost;
    if (failed != null) {
      throw new MachineException("the disk has failed to store " + folder, failed);
    }
    Segment last = segments.last();
    if (last != null) {
      last.flush();
    }
  }

  /** Puts all that it has on disk. Entries can be added meanwhile. */
  public void sync() throws IOException {
    sync(true);
  }

  /** The same for the segments that are full, whose indexes then leave the memory. */
  public void syncFull() throws IOException {
    sync(false);
  }

  private void sync(boolean lastToo) throws IOException {
    synchronized (syncing) {
      List<Segment> unsynced = unsynced(lastToo);
      for (Segment one : unsynced) {
        byte[] index = indexIfFull(one);
        if (Files.exists(one.file())) {
          sync(one.file());
        }
        if (index != null) {
          store(one, index);
        }
      }
      if (!unsynced.isEmpty()) {
        try (FileChannel names = FileChannel.open(folder, StandardOpenOption.READ)) {
          names.force(true);
        }
      }
    }
  }

  private void sync(Path file) throws IOException {
    try {
      OpenFiles.sync(file);
    } catch (SyncFailedException e) {
      lost = e;
      throw e;
    }
  }

  private synchronized List<Segment> unsynced(boolean lastToo) throws IOException {
    flush();
    return segments.all().stream()
        .filter(one -> !one.index().isStored() && (lastToo || !one.equals(segments.last())))
        .toList();
  }

  private synchronized byte @Nullable [] indexIfFull(Segment segment) {
    return segment.equals(segments.last()) ? null : segment.index().encode();
  }

  private void store(Segment segment, byte[] index) throws IOException {
    Path written = folder.resolve("index.tmp");
    try (FileOutputStream out = new FileOutputStream(written.toFile())) {
      out.write(index);
      out.getFD().sync();
    }
    synchronized (this) {
      if (segments.all().contains(segment) && !segment.equals(segments.last())) {
        segment.index().store(written);
      }
    }
  }

  /** The point of its last entry. */
  public synchronized long end() {
    Segment last = segments.last();
    return last == null ? 0 : last.end();
  }

  /** The size of its longest stamp. */
  public long stamped() {
    return stamped;
  }

  public synchronized long bytes() {
    return segments.all().stream().mapToLong(Segment::length).sum();
  }

  /**
   * Null if no entry has that zxid.
   *
   * @throws DamagedFileException if it may be one that the archive lacks
   */
  public synchronized @Nullable Archived find(long zxid) throws IOException {
    List<Segment> later = segments.after(one -> one.lastZxid() < zxid);
    if (later.isEmpty()) {
      return null;
    }
    Segment home = later.get(0);
    long point = home.firstFrom(zxid);
    if (home.slot(point).zxid() == zxid) {
      return home.read(point);
    }
    if (point > 1) {
      segments.require(point - 1);
    }
    return null;
  }

  /** Under the first stamp that covers the entry. Null if there is none yet. */
  public @Nullable Proof prove(long point) throws IOException {
    for (Path file : filesFrom(point)) {
      for (Stamp stamp : Stamp.of(file)) {
        if (stamp.size() >= point && has(stamp)) {
          return prove(point, stamp);
        }
      }
    }
    return null;
  }

  private synchronized List<Path> filesFrom(long point) {
    return point > stamped
        ? List.of()
        : segments.after(one -> one.end() < point).stream().map(Segment::file).toList();
  }

  private synchronized Proof prove(long point, Stamp stamp) throws IOException {
    Point before = segments.require(point).point(point - 1);
    List<byte[]> path =
        InclusionProof.of(before, stamp.size(), at -> segments.require(at).slot(at));
    return new Proof(before.head(), path, stamp);
  }

  /** Whether it is of this very history. */
  private synchronized boolean has(Stamp stamp) throws IOException {
    Segment home = segments.reaching(stamp.size());
    return home != null
        && stamp.size() <= home.end()
        && stamp.hasRoot(home.point(stamp.size()).frontier().root());
  }

  /** Takes a stamp, if it is of this history. */
  public synchronized void add(Stamp stamp) throws IOException {
    if (has(stamp)) {
      flush();
      Objects.requireNonNull(segments.reaching(stamp.size())).add(stamp);
      stamped = Math.max(stamped, stamp.size());
    }
  }

  /** What it lacks between the point {@code horizon} and its end. */
  public synchronized List<Gap> gaps(long horizon) {
    List<Gap> gaps = new ArrayList<>();
    long had = horizon;
    for (Segment one : segments.all()) {
      if (one.start() > had) {
        gaps.add(new Gap(had, one.start()));
      }
      had = Math.max(had, one.end());
    }
    return gaps;
  }

  /**
   * A segment that does not lead to the next one ends in proposals that were dropped while the
   * replica was away. This cuts it back to its last stamp, which leaves a gap.
   */
  public synchronized void cutStaleEnds() throws IOException {
    List<Segment> all = List.copyOf(segments.all());
    for (int i = 1; i < all.size(); i++) {
      Segment one = all.get(i - 1);
      Segment next = all.get(i);
      if (!next.joined && one.end() == next.start()) {
        next.joined = Arrays.equals(one.head(one.end()), next.head(one.end()));
        long sure = next.joined ? one.end() : lastStampIn(one, one.start());
        if (sure < one.end()) {
          segments.cut(one, sure);
        }
      }
    }
  }

  /** The end of what another replica lacks; null if this one lacks it too. */
  public synchronized @Nullable Piece pieceOf(Gap gap) throws IOException {
    Segment home = gap.size() > 0 ? segments.of(gap.to()) : null;
    if (home == null) {
      return null;
    }
    long from = Math.max(gap.from(), home.start());
    while (from < gap.to() - 1
        && home.offsetAfter(gap.to()) - home.offsetAfter(from) > PIECE_SIZE) {
      from += Math.max(1, (gap.to() - from) / 4);
    }
    long first = from;
    List<Stamp> stamps =
        Stamp.of(home.file()).stream()
            .filter(one -> one.size() >= first && one.size() <= gap.to())
            .toList();
    byte[] header = SegmentFile.header(home.point(from));
    return new Piece(
        new WireWriter().bytes(header).bytes(home.bytes(from, gap.to())).toBytes(),
        Stamp.encode(stamps));
  }

  /**
   * Takes another replica's piece, if its hashes lead to what follows the gap. Returns what it has
   * filled. One thread at a time may call it.
   */
  public Gap fill(Gap gap, Piece piece) throws IOException {
    Path written = folder.resolve("piece.tmp");
    try {
      Files.write(written, piece.segment());
      Path file;
      try (SegmentFile read = new SegmentFile(written)) {
        file = SegmentFile.path(folder, read.start().size());
      }
      Segment found = Segment.scan(written, file, segments.files);
      install(gap, found, written, piece);
      return new Gap(found.start(), found.end());
    } finally {
      Files.deleteIfExists(written);
    }
  }

  private synchronized void install(Gap gap, Segment found, Path written, Piece piece)
      throws IOException {
    Segment next = segments.reaching(gap.to());
    Segment before = segments.reaching(gap.to() - 1);
    if (next == null
        || next.start() != gap.to()
        || found.end() != gap.to()
        || found.start() == gap.to()
        || found.length() != piece.segment().length
        || (before != null && before.end() > found.start())
        || !Arrays.equals(
            SegmentFile.header(found.point(gap.to())), SegmentFile.header(next.point(gap.to())))) {
      throw new RefusedException("what it sent does not lead to entry " + gap.to());
    }
    Files.write(SegmentFile.beside(found.file(), Stamp.SUFFIX), piece.stamps());
    Files.move(written, found.file(), StandardCopyOption.ATOMIC_MOVE);
    segments.add(found);
  }

  /** Deletes the segments that lie wholly before the point {@code horizon}, but for the last. */
  public void dropUpTo(long horizon) throws IOException {
    while (dropFirst(horizon)) {}
  }

  private synchronized boolean dropFirst(long horizon) throws IOException {
    List<Segment> all = segments.all();
    boolean drops = all.size() > 1 && all.get(0).end() <= horizon;
    if (drops) {
      segments.cut(all.get(0), 0);
    }
    return drops;
  }

  /** Overwrites each value of the entries in {@code range} that {@code kept} no longer lists. */
  public void erase(Gap range, KeptPaths kept) throws IOException {
    for (Path file : filesWith(range)) {
      boolean changed = false;
      try (SegmentFile read = new SegmentFile(file)) {
        for (Archived one = read.next();
            one != null && one.point() <= range.to();
            one = read.next()) {
          changed |= !one.values().isEmpty() && erase(one, kept);
        }
      }
      if (changed) {
        sync(file);
      }
    }
  }

  private synchronized List<Path> filesWith(Gap range) throws IOException {
    flush();
    return segments.after(one -> one.end() <= range.from()).stream()
        .filter(one -> one.start() < range.to())
        .map(Segment::file)
        .toList();
  }

  private synchronized boolean erase(Archived archived, KeptPaths kept) throws IOException {
    Segment home = segments.of(archived.point());
    if (home == null || !Arrays.equals(home.head(archived.point()), archived.head())) {
      return false;
    }
    Entry entry = Entry.parse(archived.entry());
    List<Change> replacements = entry.replacements();
    boolean changed = false;
    for (int i = 0; i < Math.min(replacements.size(), archived.values().size()); i++) {
      if (replacements.get(i).kept() && !kept.lists(replacements.get(i).path(), entry.zxid())) {
        changed |= home.erase(archived.point(), i);
      }
    }
    return changed;
  }

  @Override
  public synchronized void close() throws IOException {
    segments.close();
  }
}
