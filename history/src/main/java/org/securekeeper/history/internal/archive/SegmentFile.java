package org.securekeeper.history.internal.archive;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The bytes of a segment, which is a run of entries in one file. docs/stored-format.md describes
 * them. An instance reads one from its start. The bytes may be hostile.
 */
public final class SegmentFile implements AutoCloseable {
  static final String SUFFIX = ".entries";

  private static final byte[] FIRST_LINE = "SecureKeeper archive 1\n".getBytes(US_ASCII);
  private static final int START_SIZE_MAX = 4096;
  private static final int BEFORE_ENTRY = Long.BYTES + Format.HASH_SIZE + Integer.BYTES;
  private static final int BEFORE_VALUE = 1 + 2 * Integer.BYTES;
  private static final byte PRESENT = 1;
  private static final byte ERASED = 2;

  private final DataInputStream in;
  private final long length;
  private final Point start;
  private long offset;
  private boolean valuesWhole;

  /** It reads no further than the file is long now. */
  public SegmentFile(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new DamagedFileException(file + " is not a file.");
    }
    length = Files.size(file);
    in = new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), 1 << 16));
    try {
      int size = Arrays.equals(in.readNBytes(FIRST_LINE.length), FIRST_LINE) ? in.readInt() : -1;
      if (size < 0 || size > START_SIZE_MAX) {
        throw new MalformedMessageException("its first line is unknown");
      }
      byte[] point = in.readNBytes(size);
      if (in.readInt() != checksum(point)) {
        throw new MalformedMessageException("its checksum is wrong");
      }
      start = Point.read(new WireReader(point));
      offset = FIRST_LINE.length + 2L * Integer.BYTES + size;
    } catch (EOFException | MalformedMessageException e) {
      in.close();
      throw new DamagedFileException(
          file + " is damaged, or has a format that needs a newer release.", e);
    }
  }

  /** The segments in {@code folder}, the oldest first. */
  public static List<Path> in(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).matches("\\d{19}\\" + SUFFIX))
          .sorted()
          .toList();
    }
  }

  /** Of the segment that follows the point {@code start}. */
  static Path path(Path folder, long start) {
    return folder.resolve(String.format(Locale.ROOT, "%019d%s", start + 1, SUFFIX));
  }

  /** The file that goes with a segment, such as its ".index". */
  static Path beside(Path segment, String suffix) {
    return segment.resolveSibling(String.valueOf(segment.getFileName()).replace(SUFFIX, suffix));
  }

  /** The history before its first entry. */
  public Point start() {
    return start;
  }

  /** Where the next entry starts. */
  public long offset() {
    return offset;
  }

  /** Whether bytes are left, after {@link #next} has found no entry in them. */
  public boolean hasRest() {
    return offset < length;
  }

  /** Whether the last entry's values have passed their checksums. One that has not is empty. */
  public boolean valuesWhole() {
    return valuesWhole;
  }

  /** Null at the end, and at bytes that are cut short or are no entry. */
  public @Nullable Archived next() throws IOException {
    int size = length - offset < Integer.BYTES ? -1 : in.readInt();
    if (size < 0 || size > length - offset - Integer.BYTES) {
      return null;
    }
    try {
      byte[] record = in.readNBytes(size);
      List<Integer> damaged = new ArrayList<>(0);
      Archived entry = decode(record, damaged::add);
      valuesWhole = damaged.isEmpty();
      offset += Integer.BYTES + size;
      return entry;
    } catch (MalformedMessageException damage) {
      return null;
    }
  }

  static byte[] header(Point start) {
    byte[] point = start.writeTo(new WireWriter()).toBytes();
    return new WireWriter().bytes(FIRST_LINE).sized(point).u32(checksum(point)).toBytes();
  }

  /** With its length in front. */
  static byte[] encode(Archived entry) {
    List<byte[]> values = new ArrayList<>(entry.values().size());
    int size = BEFORE_ENTRY + entry.entry().length;
    for (OldValue value : entry.values()) {
      byte[] bytes = value.encode();
      values.add(bytes);
      size += BEFORE_VALUE + bytes.length;
    }
    ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
    out.putLong(entry.point()).put(entry.head()).putInt(entry.entry().length).put(entry.entry());
    values.forEach(
        value -> out.put(PRESENT).putInt(checksum(value)).putInt(value.length).put(value));
    return out.array();
  }

  /** {@code record} has lost its length. {@code damaged} hears which values fail their check. */
  static Archived decode(byte[] record, Consumer<Integer> damaged)
      throws MalformedMessageException {
    WireReader in = new WireReader(record);
    Archived entry =
        new Archived(in.u64(), in.bytes(Format.HASH_SIZE), in.sized(), new ArrayList<>(0));
    if (entry.entry().length < Long.BYTES) {
      throw new MalformedMessageException("an entry lacks its zxid");
    }
    while (in.hasMore()) {
      byte state = in.bytes(1)[0];
      int checksum = in.u32();
      byte[] value = in.sized();
      boolean present = state == PRESENT && checksum == checksum(value);
      if (!present && state != ERASED) {
        damaged.accept(entry.values().size());
      }
      entry.values().add(present ? OldValue.decode(value) : OldValue.ERASED);
    }
    return entry;
  }

  /**
   * Overwrites a value of the entry at {@code offset}. Its mark changes first, so that a crash in
   * between does not look like damage. Returns false if nothing was left of it.
   */
  static boolean erase(RandomAccessFile file, long offset, int value) throws IOException {
    long at = offset + BEFORE_ENTRY;
    for (int skipped = 0; skipped <= value; skipped++) { // the entry, and the values before
      file.seek(at);
      at += file.readInt() + (long) BEFORE_VALUE;
    }
    file.seek(at);
    byte[] left = new byte[file.readInt()];
    byte[] zeros = new byte[left.length];
    file.readFully(left);
    if (Arrays.equals(left, zeros)) {
      return false;
    }
    file.seek(at + Integer.BYTES - BEFORE_VALUE);
    file.write(ERASED);
    file.seek(at + Integer.BYTES);
    file.write(zeros);
    return true;
  }

  static int checksum(byte[] bytes) {
    CRC32C sum = new CRC32C();
    sum.update(bytes);
    return (int) sum.getValue();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
