package org.securekeeper.history.internal.archive;

import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of an archive's entries, with its index and its stamps. The archive's lock guards it. */
final class Segment {
  private static final Logger LOG = LoggerFactory.getLogger(Segment.class);
  private static final int ENTRIES_MAX = 1 << 16;
  private static final int BYTES_MAX = 64 << 20;
  private static final int STAMPS_MAX = 1024;
  private static final int UNWRITTEN_MAX = 1 << 16;

  private final Path file;
  private final OpenFiles files;
  private final Point start;
  private final Index index;
  private long length;
  private long lastZxid;

  /** Whether the segment before it is known to lead to it. */
  boolean joined;

  // These four are of no use once the index is stored.
  private Point last;
  private @Nullable RandomAccessFile writer;
  private ByteArrayOutputStream unwritten = new ByteArrayOutputStream(0);
  private int stamps = -1;

  private Segment(Path file, OpenFiles files, Point start, Index index, long length) {
    this.file = file;
    this.files = files;
    this.start = start;
    this.last = start;
    this.index = index;
    this.length = length;
  }

  static Segment create(Path folder, OpenFiles files, Point start) throws IOException {
    Path file = SegmentFile.path(folder, start.size());
    byte[] header = SegmentFile.header(start);
    try (OutputStream out = new FileOutputStream(file.toFile())) {
      out.write(header);
    }
    return new Segment(
        file, files, start, Index.empty(SegmentFile.beside(file, Index.SUFFIX)), header.length);
  }

  /** Without a stored index, it checks each entry, and cuts off what a crash has torn. */
  static Segment open(Path file, OpenFiles files) throws IOException {
    Index index = Index.stored(SegmentFile.beside(file, Index.SUFFIX));
    if (index != null) {
      try (SegmentFile read = new SegmentFile(file)) {
        Segment stored = new Segment(file, files, read.start(), index, Files.size(file));
        Index.Slot slot = stored.slot(stored.end());
        stored.lastZxid = slot.zxid();
        long size = stored.length - slot.offset() - Integer.BYTES;
        if (slot.offset() > 0 && size > 0 && files.at(file, slot.offset()).readInt() == size) {
          return stored;
        }
      }
    }
    return scan(file, file, files);
  }

  /** Reads {@code source}, which is at {@code file} or about to be. */
  static Segment scan(Path source, Path file, OpenFiles files) throws IOException {
    Path index = SegmentFile.beside(file, Index.SUFFIX);
    try (SegmentFile read = new SegmentFile(source)) {
      Segment found = new Segment(file, files, read.start(), Index.empty(index), read.offset());
      for (Archived entry = read.next(); entry != null; entry = read.next()) {
        if (entry.point() != found.end() + 1
            || !entry.follows(found.last.head())
            || !read.valuesWhole()) {
          break;
        }
        found.note(entry, read.offset() - found.length);
      }
      if (source.equals(file)) {
        found.dropRest(index);
      }
      return found;
    }
  }

  private void dropRest(Path staleIndex) throws IOException {
    files.forget(staleIndex);
    Files.deleteIfExists(staleIndex);
    if (Files.size(file) > length) {
      Path copy = SegmentFile.beside(file, ".damaged");
      RandomAccessFile rest = files.at(file, length);
      try (OutputStream out = new FileOutputStream(copy.toFile(), true)) {
        byte[] chunk = new byte[UNWRITTEN_MAX];
        for (int size = rest.read(chunk); size > 0; size = rest.read(chunk)) {
          out.write(chunk, 0, size);
        }
      }
      rest.setLength(length);
      LOG.warn(
          "The archive is torn or damaged after entry {}. The rest of that file is now in {}",
          end(),
          copy);
    }
  }

  private void note(Archived entry, long size) {
    last = last.with(entry.head());
    lastZxid = Entry.zxidOf(entry.entry());
    index.add(lastZxid, length, last);
    length += size;
  }

  Path file() {
    return file;
  }

  Index index() {
    return index;
  }

  /** The point before its first entry. */
  long start() {
    return start.size();
  }

  long end() {
    return start.size() + index.count();
  }

  long lastZxid() {
    return lastZxid;
  }

  long length() {
    return length;
  }

  /** Whether the entry that follows the head {@code before} can go in. */
  boolean takes(long point, byte[] before) {
    return !index.isStored()
        && point == end() + 1
        && index.count() < ENTRIES_MAX
        && length < BYTES_MAX
        && stamps < STAMPS_MAX
        && Arrays.equals(before, last.head());
  }

  void add(Archived entry) throws IOException {
    byte[] record = SegmentFile.encode(entry);
    unwritten.writeBytes(record);
    note(entry, record.length);
    if (unwritten.size() >= UNWRITTEN_MAX) {
      flush();
    }
  }

  void flush() throws IOException {
    if (unwritten.size() == 0) {
      return;
    }
    if (writer == null) {
      writer = new RandomAccessFile(file.toFile(), "rw");
    }
    writer.seek(length - unwritten.size()); // a full disk may have taken a part of it before
    writer.write(unwritten.toByteArray());
    unwritten = unwritten.size() > 2 * UNWRITTEN_MAX ? new ByteArrayOutputStream() : unwritten;
    unwritten.reset();
  }

  /** It can still be read afterwards, and added to. */
  void rest() throws IOException {
    flush();
    unwritten = new ByteArrayOutputStream(0);
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }

  Index.Slot slot(long point) throws IOException {
    return index.slot((int) (point - start() - 1), files);
  }

  /** {@code size} may be its start too. */
  byte[] head(long size) throws IOException {
    return size == start() ? start.head() : slot(size).head();
  }

  /** The same. */
  Point point(long size) throws IOException {
    return new Point(size, head(size), frontier(size));
  }

  private Frontier frontier(long size) throws IOException {
    if (size > start()) {
      return new Frontier(slot(size).top(), frontier(size & (size - 1)));
    }
    Frontier frontier = start.frontier(); // whose larger subtrees are those of this size
    for (long had = start(); had > size; had &= had - 1) {
      frontier = Objects.requireNonNull(frontier.rest());
    }
    return frontier;
  }

  /** The first point whose zxid is not below {@code zxid}. There must be one. */
  long firstFrom(long zxid) throws IOException {
    long low = start() + 1;
    for (long high = end(); low < high; ) {
      long middle = (low + high) >>> 1;
      boolean early = slot(middle).zxid() < zxid;
      low = early ? middle + 1 : low;
      high = early ? high : middle;
    }
    return low;
  }

  /** Where the entries up to {@code size} end. */
  long offsetAfter(long size) throws IOException {
    return size == end() ? length : slot(size + 1).offset();
  }

  /** The entries after the point {@code from} up to {@code to}, as the file has them. */
  byte[] bytes(long from, long to) throws IOException {
    flush();
    long offset = offsetAfter(from);
    long size = offsetAfter(to) - offset;
    if (offset < 0 || size <= Integer.BYTES || size > length - offset) {
      throw new DamagedFileException(
          "The index of " + file + " is damaged. Delete it, and restart.");
    }
    byte[] bytes = new byte[(int) size];
    files.at(file, offset).readFully(bytes);
    return bytes;
  }

  Archived read(long point) throws IOException {
    byte[] record = bytes(point - 1, point);
    Archived entry =
        SegmentFile.decode(Arrays.copyOfRange(record, Integer.BYTES, record.length), value -> {});
    if (!entry.follows(head(point - 1))) {
      throw new DamagedFileException("Entry %d in %s is damaged.".formatted(point, file));
    }
    return entry;
  }

  boolean erase(long point, int value) throws IOException {
    flush();
    long offset = slot(point).offset();
    return SegmentFile.erase(files.at(file, offset), offset, value);
  }

  void add(Stamp stamp) throws IOException {
    Path place = SegmentFile.beside(file, Stamp.SUFFIX);
    if (stamps < 0) { // a torn one would hide those after it
      List<Stamp> whole = Stamp.of(file);
      files.at(place, 0).setLength(Stamp.encode(whole).length);
      stamps = whole.size();
    }
    int before = stamps;
    stamps = -1;
    try (OutputStream out = new FileOutputStream(place.toFile(), true)) {
      out.write(stamp.encode());
    }
    stamps = before + 1;
  }

  /** What is left if it ends at {@code size}. This object is then of no more use. */
  Segment cutAfter(long size) throws IOException {
    rest();
    long offset = offsetAfter(size);
    Files.deleteIfExists(SegmentFile.beside(file, Index.SUFFIX));
    files.at(file, 0).setLength(offset);
    return scan(file, file, files);
  }

  void delete() throws IOException {
    rest();
    for (String suffix : List.of(Index.SUFFIX, Stamp.SUFFIX, ".damaged", SegmentFile.SUFFIX)) {
      files.forget(SegmentFile.beside(file, suffix));
      Files.deleteIfExists(SegmentFile.beside(file, suffix));
    }
  }
}
