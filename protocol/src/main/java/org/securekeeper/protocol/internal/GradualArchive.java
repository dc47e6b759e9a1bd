package org.securekeeper.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.jute.Index;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * Reads Jute's binary records, and does not take a length on trust.
 *
 * <p>Jute's own reader allocates whatever a length announces, so its limit must be small. Ours
 * cannot be, since ciphertext makes records longer. A value that stock ZooKeeper would accept is
 * therefore read as stock reads it, and a longer one takes memory only as its bytes arrive.
 */
public class GradualArchive implements InputArchive {
  /** ZooKeeper's code and its operators know this message. */
  public static final String UNREASONBLE_LENGTH = "Unreasonable length = ";

  private static final int PIECE = 64 << 10;

  /**
   * Memory for the long values that a process is reading, counted in pieces.
   *
   * @param atOnce the longest value that is allocated before it has arrived
   */
  public record Allowance(long atOnce, Semaphore pieces) {
    /** All long values together may take {@code total} bytes while they are being read. */
    public static Allowance of(long atOnce, long total) {
      return new Allowance(atOnce, new Semaphore((int) Math.min(total / PIECE, Integer.MAX_VALUE)));
    }
  }

  private final DataInput input;
  private final long limit;
  private final Allowance allowance;

  protected GradualArchive(DataInput input, long limit, Allowance allowance) {
    this.input = input;
    this.limit = limit;
    this.allowance = allowance;
  }

  @Override
  public byte @Nullable [] readBuffer(String tag) throws IOException {
    int length = input.readInt();
    if (length == -1) {
      return null;
    }
    if (length < 0 || length > limit) {
      throw new MalformedMessageException(UNREASONBLE_LENGTH + length);
    }
    return length <= allowance.atOnce() ? read(length) : readGradually(length);
  }

  private byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return bytes;
  }

  private byte[] readGradually(int length) throws IOException {
    List<byte[]> pieces = new ArrayList<>();
    int taken = 0;
    try {
      for (int left = length; left > 0; left -= PIECE) {
        if (!allowance.pieces().tryAcquire()) {
          throw new MalformedMessageException(
              UNREASONBLE_LENGTH + length + ": this JVM's heap is too small for it");
        }
        taken++;
        pieces.add(read(Math.min(left, PIECE)));
      }
      ByteBuffer whole = ByteBuffer.allocate(length);
      pieces.forEach(whole::put);
      return whole.array();
    } finally {
      allowance.pieces().release(taken);
    }
  }

  @Override
  public @Nullable String readString(String tag) throws IOException {
    byte[] bytes = readBuffer(tag);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  @Override
  public byte readByte(String tag) throws IOException {
    return input.readByte();
  }

  @Override
  public boolean readBool(String tag) throws IOException {
    return input.readBoolean();
  }

  @Override
  public int readInt(String tag) throws IOException {
    return input.readInt();
  }

  @Override
  public long readLong(String tag) throws IOException {
    return input.readLong();
  }

  @Override
  public float readFloat(String tag) throws IOException {
    return input.readFloat();
  }

  @Override
  public double readDouble(String tag) throws IOException {
    return input.readDouble();
  }

  @Override
  public void readRecord(Record record, String tag) throws IOException {
    record.deserialize(this, tag);
  }

  @Override
  public @Nullable Index startVector(String tag) throws IOException {
    int count = input.readInt();
    return count == -1 ? null : new Countdown(count);
  }

  @Override
  public Index startMap(String tag) throws IOException {
    return new Countdown(input.readInt());
  }

  // The binary form has no marks around its records, vectors and maps.

  @Override
  public void startRecord(String tag) throws IOException {}

  @Override
  public void endRecord(String tag) throws IOException {}

  @Override
  public void endVector(String tag) throws IOException {}

  @Override
  public void endMap(String tag) throws IOException {}

  private static final class Countdown implements Index {
    private int left;

    Countdown(int count) {
      left = count;
    }

    @Override
    public boolean done() {
      return left <= 0;
    }

    @Override
    public void incr() {
      left--;
    }
  }
}
