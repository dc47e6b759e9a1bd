package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.MarkBits;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What an entry enclave, or the owner, wants to have in the history. The host can read its head,
 * and cannot check its MAC. enclaves/common/history/history.h says what the numbers mean.
 */
public record Intent(int type, int level, long cited, long number, byte[] bytes) {
  private static final int HEAD_SIZE = 24;
  private static final int STEP_SIZE = 36;
  private static final int NOTE_AT = HEAD_SIZE + Format.HASH_SIZE + Integer.BYTES;

  /** Of one that has no step, as the owner's. */
  public static final int SIZE_MIN = HEAD_SIZE + Format.BLOCK_SIZE;

  /** Of the one in front of a connect request, with its length. */
  public static final int OPEN_SIZE = SIZE_MIN + Format.BLOCK_SIZE + Integer.BYTES;

  /** Null if {@code bytes} are too few. */
  public static @Nullable Intent of(byte[] bytes) {
    ByteBuffer head = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    return bytes.length < SIZE_MIN
        ? null
        : new Intent(head.getInt(), head.getInt(), head.getLong(), head.getLong(), bytes);
  }

  /** The intent at the end of a request's body, where its length follows it; or null. */
  public static @Nullable Intent behind(byte @Nullable [] body) {
    if (body == null || body.length < Integer.BYTES) {
      return null;
    }
    int end = body.length - Integer.BYTES;
    int size = ByteBuffer.wrap(body).getInt(end);
    return size < 0 || size > end ? null : of(Arrays.copyOfRange(body, end - size, end));
  }

  /** The owner's order to raise the floor, without its MAC. */
  public static byte[] floorHead(int level) {
    return floorHead(level, 0, new byte[0]);
  }

  /**
   * The same with the hashes of charters, up to the one with the number {@code last}. A ledger does
   * not read them, and hashes them into the history with the rest of the entry.
   */
  public static byte[] floorHead(int level, long last, byte[] charters) {
    return ByteBuffer.allocate(HEAD_SIZE + charters.length)
        .order(LITTLE_ENDIAN)
        .putInt(IntentType.FLOOR)
        .putInt(level)
        .putLong(0)
        .putLong(last)
        .put(charters)
        .array();
  }

  /** Of an order to raise the floor: the hash of each charter in it, by its number. */
  public SortedMap<Long, byte[]> charters() {
    SortedMap<Long, byte[]> all = new TreeMap<>();
    int count = (bytes.length - SIZE_MIN) / Format.HASH_SIZE;
    for (int i = 0; i < count; i++) {
      int at = HEAD_SIZE + i * Format.HASH_SIZE;
      all.put(number - count + 1 + i, Arrays.copyOfRange(bytes, at, at + Format.HASH_SIZE));
    }
    return all;
  }

  /**
   * The owner's order to forget versions, without its MAC.
   *
   * @param size of the history at {@code zxid}
   * @param path the stored one; or empty for all, and then the entries up to there may go too
   */
  public static byte[] forgetHead(int level, long zxid, long size, String path) {
    byte[] stored = path.getBytes(UTF_8);
    return ByteBuffer.allocate(HEAD_SIZE + stored.length)
        .order(LITTLE_ENDIAN)
        .putInt(IntentType.FORGET)
        .putInt(level)
        .putLong(zxid)
        .putLong(size)
        .put(stored)
        .array();
  }

  /** Of an order to forget. */
  public String path() {
    return new String(bytes, HEAD_SIZE, bytes.length - SIZE_MIN, UTF_8);
  }

  /** Whether it takes the next number of a connection. */
  public boolean isWrite() {
    return type == IntentType.WRITE || hasNote();
  }

  public boolean hasNote() {
    return type == IntentType.NOTED || type == IntentType.READ;
  }

  /** Where the bytes after the head and the note begin. */
  private int stepsAt() {
    boolean whole = hasNote() && bytes.length >= NOTE_AT + Format.BLOCK_SIZE;
    return whole ? NOTE_AT + sizeAt(NOTE_AT - Integer.BYTES) : HEAD_SIZE;
  }

  /** The length at that offset, but no more than is left before the MAC. */
  private int sizeAt(int offset) {
    int left = bytes.length - Format.BLOCK_SIZE - offset - Integer.BYTES;
    return Math.max(0, Math.min(left, ByteBuffer.wrap(bytes).getInt(offset)));
  }

  /** In ciphertext; empty if it has none. */
  public byte[] note() {
    return stepsAt() == HEAD_SIZE ? new byte[0] : Arrays.copyOfRange(bytes, NOTE_AT, stepsAt());
  }

  /** The stored path of each operation of a write. */
  public List<String> paths() {
    return paths(0);
  }

  /** Those of them whose versions the policy keeps. */
  public Set<String> keptPaths() {
    List<String> kept = paths(MarkBits.KEEP);
    return kept.isEmpty() ? Set.of() : Set.copyOf(kept);
  }

  private List<String> paths(int marks) {
    List<String> paths = new ArrayList<>();
    int end = bytes.length - Format.BLOCK_SIZE;
    for (int at = stepsAt(); at + STEP_SIZE + Integer.BYTES <= end; ) {
      int size = sizeAt(at + STEP_SIZE);
      if ((bytes[at] & marks) == marks) {
        paths.add(new String(bytes, at + STEP_SIZE + Integer.BYTES, size, UTF_8));
      }
      at += STEP_SIZE + Integer.BYTES + size;
    }
    return paths;
  }

  /** As it ends a request's body. */
  public byte[] asTrailer() {
    return new WireWriter().bytes(bytes).u32(bytes.length).toBytes();
  }
}
