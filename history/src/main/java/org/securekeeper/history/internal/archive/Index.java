package org.securekeeper.history.internal.archive;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;

/**
 * Finds the entries of one segment, and holds their part of the Merkle tree. It follows from the
 * segment, so it stays in memory until that is full and on disk.
 */
final class Index {
  static final String SUFFIX = ".index";

  private static final byte[] FIRST_LINE = "SecureKeeper index 1\n".getBytes(US_ASCII);
  private static final int SLOT_SIZE = 2 * Long.BYTES + 2 * Format.HASH_SIZE;

  /**
   * One entry's.
   *
   * @param top the root of the largest full subtree that ends with it
   */
  record Slot(long zxid, long offset, byte[] head, byte[] top) {}

  private final Path file;
  private @Nullable ByteBuffer memory;
  private int count;

  private Index(Path file, @Nullable ByteBuffer memory, int count) {
    this.file = file;
    this.memory = memory;
    this.count = count;
  }

  static Index empty(Path file) {
    return new Index(file, ByteBuffer.allocate(1 << 12).put(FIRST_LINE), 0);
  }

  /** Null unless the file is one that this release has written. */
  static @Nullable Index stored(Path file) throws IOException {
    long size = Files.exists(file) ? Files.size(file) - FIRST_LINE.length : 0;
    if (size <= 0 || size % SLOT_SIZE != 0) {
      return null;
    }
    try (InputStream in = new FileInputStream(file.toFile())) {
      boolean known = Arrays.equals(in.readNBytes(FIRST_LINE.length), FIRST_LINE);
      return known ? new Index(file, null, (int) (size / SLOT_SIZE)) : null;
    }
  }

  int count() {
    return count;
  }

  boolean isStored() {
    return memory == null;
  }

  void add(long zxid, long offset, Point point) {
    ByteBuffer all = Objects.requireNonNull(memory);
    if (all.remaining() < SLOT_SIZE) {
      all = ByteBuffer.allocate(2 * all.capacity()).put(all.flip());
    }
    memory = all.putLong(zxid).putLong(offset).put(point.head()).put(point.frontier().top());
    count++;
  }

  /** {@code number} counts from 0. */
  Slot slot(int number, OpenFiles files) throws IOException {
    byte[] bytes = new byte[SLOT_SIZE];
    long at = FIRST_LINE.length + (long) number * SLOT_SIZE;
    if (memory != null) {
      memory.get((int) at, bytes);
    } else {
      files.at(file, at).readFully(bytes);
    }
    WireReader in = new WireReader(bytes);
    return new Slot(in.u64(), in.u64(), in.bytes(Format.HASH_SIZE), in.bytes(Format.HASH_SIZE));
  }

  /** What its file is to hold. */
  byte[] encode() {
    ByteBuffer all = Objects.requireNonNull(memory);
    byte[] bytes = new byte[all.position()];
    all.get(0, bytes);
    return bytes;
  }

  /** Makes {@code written}, which has what {@link #encode} gave, its file. */
  void store(Path written) throws IOException {
    Files.move(written, file, StandardCopyOption.ATOMIC_MOVE);
    memory = null;
  }
}
