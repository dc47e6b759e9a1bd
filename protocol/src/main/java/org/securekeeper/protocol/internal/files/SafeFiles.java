package org.securekeeper.protocol.internal.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.slf4j.LoggerFactory;

/** Writes that a crash or a full disk leaves either done or not begun, for the user's eyes only. */
public final class SafeFiles {
  /** Fills a new file or folder. */
  public interface Filler {
    void fill(Path made) throws IOException;
  }

  private static final String LOST_AND_FOUND = "lost+found";
  private static final int LINKS_MAX = 40;

  private SafeFiles() {}

  public static void write(Path file, byte[] content) throws IOException {
    write(file, temporary -> Files.write(temporary, content));
  }

  /** {@code filler} gets an empty file that only this user can read. */
  public static void write(Path file, Filler filler) throws IOException {
    Path temporary = Files.createTempFile(parent(file), "." + file.getFileName(), ".tmp");
    try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
      filler.fill(temporary);
      channel.force(true);
      rename(temporary, file);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /**
   * Makes {@code named}, which must be absent or empty, with all its content or not at all. If it
   * is a link, the folder is made where that leads.
   */
  public static void createFolder(Path named, Filler filler) throws IOException {
    requireEmpty(named);
    Path folder = realPath(named);
    boolean inPlace = cannotBeReplaced(folder);
    Path beside = inPlace ? folder : Files.createDirectories(parent(folder));
    Path temporary = Files.createTempDirectory(beside, "." + folder.getFileName());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(temporary, true)));
    try {
      filler.fill(temporary);
      if (inPlace) {
        moveUp(temporary);
      } else {
        rename(temporary, folder);
      }
    } finally {
      abandon(temporary, false);
    }
  }

  /** A mount point cannot, nor a folder that root has made for a service. */
  private static boolean cannotBeReplaced(Path folder) throws IOException {
    return Files.exists(folder)
        && (Files.exists(folder.resolve(LOST_AND_FOUND))
            || !Files.isWritable(parent(folder))
            || !Files.getFileStore(folder).equals(Files.getFileStore(parent(folder))));
  }

  /**
   * Folders go first, so that a crash leaves data without its mark, which no replica serves. The
   * lock keeps Ctrl-C from coming in between.
   */
  private static synchronized void moveUp(Path temporary) throws IOException {
    try (Stream<Path> entries = Files.list(temporary)) {
      for (Path entry : entries.sorted(Comparator.comparing(Files::isRegularFile)).toList()) {
        String mode = Files.isDirectory(entry) ? "rwx------" : "rw-------";
        Files.setPosixFilePermissions(entry, PosixFilePermissions.fromString(mode));
        rename(entry, temporary.resolveSibling(entry.getFileName()));
      }
    }
  }

  /**
   * On Ctrl-C or SIGTERM the filler is still at work, so its folder is first moved from under it.
   * Otherwise it is not, since a full disk can refuse even that.
   */
  private static synchronized void abandon(Path temporary, boolean inUse) {
    try {
      Path aside = temporary.resolveSibling(temporary.getFileName() + ".abandoned");
      deleteTree(inUse && Files.exists(temporary) ? Files.move(temporary, aside) : temporary);
    } catch (IOException e) {
      LoggerFactory.getLogger(SafeFiles.class)
          .warn("Cannot remove {}: {}", temporary, e.getMessage());
    }
  }

  /** A new file system counts as empty. */
  public static void requireEmpty(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> entries =
          Files.isDirectory(folder) ? Files.list(folder) : Stream.of(folder)) {
        if (entries.anyMatch(entry -> !entry.equals(folder.resolve(LOST_AND_FOUND)))) {
          throw new BadInputException(folder + " is not an empty folder. Name a new one.");
        }
      }
    }
  }

  public static void createPrivateDirectories(Path folder) throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** As {@link #createPrivateDirectories}, and no power cut takes them back. */
  public static void createDurableDirectories(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createDurableDirectories(parent(folder));
      createPrivateDirectories(folder);
      sync(parent(folder));
    }
  }

  public static void deleteAtExit(Path root) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(root, false)));
  }

  public static void deleteTree(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> paths = Files.walk(root)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private static void rename(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(parent(to));
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /**
   * Whether a copy of {@code folder} may hold {@code path}: because it really lies there, or
   * because a link in {@code folder} leads to it. Neither needs to exist yet.
   */
  public static boolean liesIn(Path path, Path folder) throws IOException {
    Path real = realPath(folder);
    for (Path step = path.toAbsolutePath(); step != null; step = step.getParent()) {
      if (realPath(step).startsWith(real) && !leaves(path, step)) {
        return true;
      }
    }
    return false;
  }

  /** Whether {@code path} goes back up from {@code step}, as "data/../keys" does from "data". */
  private static boolean leaves(Path path, Path step) {
    return !path.toAbsolutePath().normalize().startsWith(step.normalize());
  }

  /** With the links resolved, as far as it exists. */
  private static Path realPath(Path path) throws IOException {
    return realPath(path.toAbsolutePath(), 0);
  }

  private static Path realPath(Path absolute, int deadLinks) throws IOException {
    Path parent = absolute.getParent();
    if (Files.exists(absolute) || parent == null) {
      return absolute.toRealPath();
    }
    if (deadLinks == LINKS_MAX) {
      throw new BadInputException(absolute + " leads in a circle of links.");
    }
    return Files.isSymbolicLink(absolute)
        ? realPath(parent.resolve(Files.readSymbolicLink(absolute)), deadLinks + 1)
        : realPath(parent, deadLinks).resolve(absolute.getFileName()).normalize();
  }

  public static Path parent(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().normalize().getParent());
  }
}
