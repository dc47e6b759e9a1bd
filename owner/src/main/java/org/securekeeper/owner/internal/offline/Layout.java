package org.securekeeper.owner.internal.offline;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Finds ZooKeeper's files in a dataDir or dataLogDir, as packages and operators lay those out.
 *
 * @param home the folder that has myid and SecureKeeper's mark
 * @param files the folder that has the snapshots or logs, which is mostly version-2
 */
record Layout(Path home, Path files) {
  static final String VERSIONED = "version-2";
  static final String SNAPSHOT = "snapshot\\.[0-7]?[0-9a-f]{1,15}(\\.gz|\\.snappy)?";
  static final String LOG = "log\\.[0-7]?[0-9a-f]{1,15}(\\.gz)?";

  private static final int NUMBER_SIZE_MAX = 1024;

  /** {@code named} has version-2, or is version-2, or holds the files itself. */
  static Layout of(Path named) throws IOException {
    Path versioned = named.resolve(VERSIONED);
    if (Files.exists(versioned, NOFOLLOW_LINKS) || !Files.isDirectory(named)) {
      return new Layout(named, versioned);
    }
    for (Path spelling : List.of(named.toAbsolutePath().normalize(), named.toRealPath())) {
      if (spelling.endsWith(VERSIONED) && Files.isDirectory(spelling)) {
        return new Layout(SafeFiles.parent(spelling), named);
      }
    }
    return new Layout(named, named);
  }

  /** Those whose whole name matches. Each is a plain file, or a link to one. */
  List<Path> list(String pattern) throws IOException {
    List<Path> found = named(pattern);
    for (Path file : found) {
      requireNoDeadLink(file);
      if (!Files.isRegularFile(file)) {
        throw new DamagedFileException(file + " is not a plain file.");
      }
    }
    return found;
  }

  /** Files such as log.5.xz or snapshot.5.bak, which ZooKeeper does not write. */
  List<Path> strays() throws IOException {
    return named("(?!(" + SNAPSHOT + "|" + LOG + ")$)(log|snapshot)\\.[0-9a-f]{1,16}\\W.*");
  }

  /** Whether it has a version-2, or ZooKeeper's logs, or nothing at all. */
  boolean mayBeLogFolder() throws IOException {
    return !files.equals(home)
        || !named(LOG).isEmpty()
        || named("(?!lost\\+found$|securekeeper\\.).*").isEmpty();
  }

  private List<Path> named(String pattern) throws IOException {
    requireNoDeadLink(files);
    try (Stream<Path> all = Files.isDirectory(files) ? Files.list(files) : Stream.empty()) {
      return all.filter(file -> name(file).matches(pattern)).sorted().toList();
    }
  }

  private static void requireNoDeadLink(Path path) throws IOException {
    if (Files.isSymbolicLink(path) && !Files.exists(path)) {
      throw new BadInputException(
          "%s is a link to %s, which does not exist here. Copy the folder again on its host, with the files in place of the links."
              .formatted(path, Files.readSymbolicLink(path)));
    }
  }

  /** The links that lead out of {@code home} to snapshots or logs. */
  List<Path> outwardLinks() throws IOException {
    List<Path> links = new ArrayList<>();
    for (Path path :
        Stream.concat(Stream.of(files), list(SNAPSHOT + "|" + LOG).stream()).toList()) {
      if (Files.isSymbolicLink(path)
          && !path.equals(home)
          && !path.toRealPath().startsWith(home.toRealPath())) {
        links.add(path);
      }
    }
    return links;
  }

  /**
   * The number in a file such as myid. A host's link could name any file of the owner's, so it is
   * followed only to a file of the same name.
   */
  static OptionalLong number(Path file, Progress progress) throws IOException {
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      return OptionalLong.empty();
    }
    if (!Files.exists(file) || !name(file.toRealPath()).equals(name(file))) {
      progress.note(
          "ignoring %s, since it is a link that leads to no file of that name".formatted(file));
      return OptionalLong.empty();
    }
    boolean small = Files.isRegularFile(file) && Files.size(file) <= NUMBER_SIZE_MAX;
    String line = small ? TextFiles.read(file).strip().lines().findFirst().orElse("").strip() : "";
    if (!line.matches("\\d{1,18}")) {
      throw new DamagedFileException(file + " must be a plain file that holds a number.");
    }
    return OptionalLong.of(Long.parseLong(line));
  }

  static String name(Path file) {
    return String.valueOf(file.getFileName());
  }

  /** The zxid in the name of a snapshot or log. */
  static long zxid(Path file) {
    return Long.parseUnsignedLong(name(file).split("\\W", 3)[1], 16);
  }
}
