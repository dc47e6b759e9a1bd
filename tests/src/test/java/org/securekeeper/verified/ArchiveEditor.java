package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.securekeeper.history.internal.archive.SegmentFile;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/** Reads an archive, and writes another from its entries, as a host that knows the format can. */
final class ArchiveEditor {
  private ArchiveEditor() {}

  static List<Archived> entries(Path archive) throws IOException {
    List<Archived> all = new ArrayList<>();
    for (Path file : SegmentFile.in(archive)) {
      try (SegmentFile segment = new SegmentFile(file)) {
        for (Archived one = segment.next(); one != null; one = segment.next()) {
          all.add(one);
        }
      }
    }
    return all;
  }

  /** Puts them in the place of the entries of an archive with one segment. Its stamps stay. */
  static void rewrite(Path archive, List<Archived> entries) throws IOException {
    Path file = SegmentFile.in(archive).get(0);
    WireWriter out = new WireWriter();
    try (SegmentFile segment = new SegmentFile(file)) {
      out.bytes(Arrays.copyOf(Files.readAllBytes(file), (int) segment.offset()));
    }
    for (Archived one : entries) {
      WireWriter record = new WireWriter().u64(one.point()).bytes(one.head()).sized(one.entry());
      for (OldValue value : one.values()) {
        CRC32C checksum = new CRC32C();
        checksum.update(value.encode());
        record.bytes(new byte[] {1}).field((int) checksum.getValue(), value.encode());
      }
      out.sized(record.toBytes());
    }
    Files.write(file, out.toBytes());
  }

  /** With new points and heads from the second on, so that they follow each other again. */
  static List<Archived> rechained(List<Archived> entries) {
    List<Archived> all = new ArrayList<>(entries.subList(0, 1));
    for (Archived one : entries.subList(1, entries.size())) {
      byte[] head = Checkpoint.nextHead(all.get(all.size() - 1).head(), Sha256.of(one.entry()), 0);
      all.add(new Archived(all.size() + 1, head, one.entry(), one.values()));
    }
    return all;
  }

  /** Adds an empty segment, with a copy of the first one's stamps. */
  static void startSegment(Path archive, Point start) throws IOException {
    byte[] point = start.writeTo(new WireWriter()).toBytes();
    CRC32C checksum = new CRC32C();
    checksum.update(point);
    String name = "%019d".formatted(start.size() + 1);
    WireWriter header = new WireWriter().bytes("SecureKeeper archive 1\n".getBytes(UTF_8));
    Files.write(
        archive.resolve(name + ".entries"),
        header.sized(point).u32((int) checksum.getValue()).toBytes());
    Files.copy(archive.resolve("%019d.stamps".formatted(1)), archive.resolve(name + ".stamps"));
  }
}
