package org.securekeeper.history.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A checkpoint that the witnesses have signed, with the time at which they had it.
 *
 * @param note in the C2SP formats. The host cannot check its signatures.
 */
public record Stamp(long size, String note) {
  static final String SUFFIX = ".stamps";

  /** Far more than the stamps of one segment. */
  private static final int FILE_SIZE_MAX = 16 << 20;

  /** Whether it says that the history's Merkle tree has this root at its size. */
  public boolean hasRoot(byte[] root) {
    return note.contains("\n" + size + "\n" + Base64.getEncoder().encodeToString(root) + "\n");
  }

  byte[] encode() {
    byte[] body = new WireWriter().u64(size).bytes(note.getBytes(UTF_8)).toBytes();
    return new WireWriter().field(SegmentFile.checksum(body), body).toBytes();
  }

  /** Those before any damage. */
  static List<Stamp> decode(byte[] joined) {
    List<Stamp> stamps = new ArrayList<>();
    try {
      for (WireReader in = new WireReader(joined); in.hasMore(); ) {
        int checksum = in.u32();
        byte[] body = in.sized();
        WireReader one =
            new WireReader(checksum == SegmentFile.checksum(body) ? body : new byte[0]);
        stamps.add(new Stamp(one.u64(), new String(one.rest(), UTF_8)));
      }
      return stamps;
    } catch (MalformedMessageException torn) {
      return stamps;
    }
  }

  static byte[] encode(List<Stamp> stamps) {
    WireWriter joined = new WireWriter();
    stamps.forEach(stamp -> joined.bytes(stamp.encode()));
    return joined.toBytes();
  }

  /** Those that go with a segment's file, in the order in which they were made. */
  public static List<Stamp> of(Path segment) throws IOException {
    Path file = SegmentFile.beside(segment, SUFFIX);
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream in = new FileInputStream(file.toFile())) {
      return decode(in.readNBytes(FILE_SIZE_MAX));
    }
  }
}
