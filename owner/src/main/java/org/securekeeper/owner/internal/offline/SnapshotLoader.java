package org.securekeeper.owner.internal.offline;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.zip.CheckedInputStream;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.securekeeper.history.internal.ledger.HistoryTree;

/**
 * Loads one snapshot, and finds out where it ends. ZooKeeper's own code reads the sessions and the
 * tree. It would drop the trailer after them, and misread one written under other settings.
 *
 * <p>The trailer has up to two parts: a zxid with the tree's digest, and a zxid alone. A setting
 * can turn off either. The tree and each part are followed by a checksum and a slash.
 */
final class SnapshotLoader {
  private SnapshotLoader() {}

  /**
   * Fills an empty tree and table of sessions. Returns the last transaction that was complete when
   * the snapshot ended, if the snapshot says so.
   */
  static OptionalLong load(Path file, HistoryTree tree, Map<Long, Integer> sessions)
      throws IOException {
    long name = Layout.zxid(file);
    try (CheckedInputStream stream = SnapStream.getInputStream(file.toFile())) {
      InputArchive in = BinaryInputArchive.getArchive(stream);
      FileSnap.deserialize(tree, sessions, in);
      SnapStream.checkSealIntegrity(stream, in);
      long end = readTrailer(stream, in);
      tree.lastProcessedZxid = name;
      if (tree.hasHistory()) { // it is exact, and so may end before its trailer says
        return OptionalLong.of(tree.applied());
      }
      return end < name ? OptionalLong.empty() : OptionalLong.of(end);
    }
  }

  /** Negative if it names no transaction. */
  private static long readTrailer(CheckedInputStream stream, InputArchive in) throws IOException {
    long end = -1;
    while (true) {
      long zxid;
      try {
        zxid = in.readLong("zxid");
      } catch (EOFException noFurtherPart) {
        return end;
      }
      long checksum = stream.getChecksum().getValue();
      if (in.readLong("checksum, or the digest's version and first half") == checksum) {
        in.readString("slash");
        return zxid;
      }
      in.readInt("the digest's second half");
      SnapStream.checkSealIntegrity(stream, in);
      end = zxid == 0 ? -1 : zxid; // ZooKeeper writes 0 while it has no digest
    }
  }
}
