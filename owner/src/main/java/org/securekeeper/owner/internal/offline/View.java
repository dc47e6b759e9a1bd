package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A replica's snapshots and logs as a temporary folder of links. ZooKeeper's readers may write, and
 * would take a stray copy of a log for a log, so they never see the source itself.
 */
final class View {
  /** Reads a folder that has version-2. */
  interface Reader<T> {
    T read(Path folder) throws IOException;
  }

  private final Layout data;
  private final List<Path> snapshots;
  private final NavigableMap<Long, Path> logs = new TreeMap<>();
  private final List<Path> strays = new ArrayList<>();

  View(Layout data, Layout log) throws IOException {
    this.data = data;
    snapshots = data.list(Layout.SNAPSHOT);
    for (Path file : log.list(Layout.LOG)) {
      logs.putIfAbsent(Layout.zxid(file), file); // a log sorts before its compressed copy
    }
    strays.addAll(data.strays());
    strays.addAll(log.equals(data) ? List.of() : log.strays());
    if (snapshots.isEmpty() && logs.isEmpty()) {
      throw new BadInputException(
          data.home() + " has no version-2 folder with snapshots or logs." + aboutStrays());
    }
  }

  /** Refuses a folder whose logs seem to be in a dataLogDir that was not named. */
  static View withLogs(Path dataDir, Path logDir) throws IOException {
    Layout data = Layout.of(dataDir);
    View view = new View(data, Layout.of(logDir));
    boolean complete =
        Files.exists(data.home().resolve(DataFolder.COMPLETE)) && view.snapshots() == 1;
    if (!view.hasLogs() && dataDir.equals(logDir) && !complete) {
      view.requireNoStrayAfter(0);
      throw new BadInputException(
          dataDir
              + " has snapshots but no logs. Name its dataLogDir with --from-log; if there are none, name an empty folder.");
    }
    return view;
  }

  int snapshots() {
    return snapshots.size();
  }

  /** Also those that are damaged. */
  List<Path> snapshotFiles() {
    return snapshots;
  }

  boolean hasLogs() {
    return !logs.isEmpty();
  }

  /** The zxids of the snapshots that do not look cut short, in rising order. */
  List<Long> wholeSnapshots() throws IOException {
    List<Long> zxids = new ArrayList<>();
    for (Path snapshot : snapshots) {
      if (SnapStream.isValidSnapshot(snapshot.toFile())) {
        zxids.add(Layout.zxid(snapshot));
      }
    }
    return zxids.stream().sorted().toList();
  }

  Path newestWholeSnapshot() throws IOException {
    List<Long> whole = wholeSnapshots();
    return snapshots.stream()
        .filter(file -> whole.contains(Layout.zxid(file)))
        .max(Comparator.comparingLong(Layout::zxid))
        .orElseThrow(() -> new DamagedFileException(data.home() + " has no whole snapshot."));
  }

  /** Compressed logs are unpacked only from the one that may hold the transaction {@code from}. */
  <T> T read(long from, Reader<T> reader) throws IOException {
    MaxBuffer.raise();
    Path links = Files.createTempDirectory("securekeeper");
    try {
      Path versioned = Files.createDirectory(links.resolve(Layout.VERSIONED));
      for (Path snapshot : snapshots) {
        Files.createSymbolicLink(
            versioned.resolve(Layout.name(snapshot)), snapshot.toAbsolutePath());
      }
      long firstNeeded = Objects.requireNonNullElse(logs.floorKey(from), from);
      for (var log : logs.entrySet()) {
        Path link = versioned.resolve("log." + Long.toHexString(log.getKey()));
        if (!Layout.name(log.getValue()).endsWith(".gz")) {
          Files.createSymbolicLink(link, log.getValue().toAbsolutePath());
        } else if (log.getKey() >= firstNeeded) {
          unpack(log.getValue(), link);
        }
      }
      return reader.read(links);
    } catch (IOException | RuntimeException e) {
      String why = String.valueOf(e.getMessage()).replace(links.toString(), data.home().toString());
      throw new DamagedFileException(
          "Cannot load " + data.home() + ": " + why.replaceFirst("\\.$", "") + "." + aboutStrays(),
          e);
    } finally {
      SafeFiles.deleteTree(links);
    }
  }

  private static void unpack(Path packed, Path plain) throws IOException {
    try (InputStream file = Files.newInputStream(packed);
        InputStream in = new GZIPInputStream(file)) {
      Files.copy(in, plain);
    } catch (IOException e) {
      throw new DamagedFileException("cannot unpack " + packed + ": " + e.getMessage(), e);
    }
  }

  /** A stray log is harmless unless it is the only copy of the last transactions. */
  void requireNoStrayAfter(long zxid) throws IOException {
    for (Path stray : strays) {
      long first = Layout.zxid(stray);
      if (Layout.name(stray).startsWith("log") && first > zxid && !logs.containsKey(first)) {
        throw new BadInputException(
            stray + " seems to hold later transactions. Unpack or rename it, or move it away.");
      }
    }
  }

  /** Empty, or a space and a sentence to end a message with. */
  String aboutStrays() {
    return strays.isEmpty()
        ? ""
        : " Files such as %s were not read: unpack or rename those that are needed."
            .formatted(strays.get(0));
  }
}
