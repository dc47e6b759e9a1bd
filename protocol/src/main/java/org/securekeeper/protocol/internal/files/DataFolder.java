package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.ForeignDataException;

/** The mark that says whose ciphertext a dataDir or dataLogDir holds, and in which format. */
public final class DataFolder {
  private static final String MARK = "securekeeper.format";
  private static final Pattern CONTENT =
      Pattern.compile("format=1\\s+deployment=([0-9a-f]{64})\\s+keys=(\\d{1,9})\\s*");

  private DataFolder() {}

  public static boolean isMarked(Path folder) {
    return Files.exists(folder.resolve(MARK));
  }

  /**
   * Whose the folder is; nobody's if it has no data yet.
   *
   * @throws IOException if it holds data that this release cannot serve
   */
  public static Optional<Ownership> ownership(Path folder) throws IOException {
    if (!isMarked(folder)) {
      if (!files(folder, "(log|snapshot)").isEmpty()) {
        throw new ForeignDataException(
            folder
                + " holds the data of plain ZooKeeper. Convert it with securekeeper import, or use an empty folder.");
      }
      return Optional.empty();
    }
    Matcher content =
        CONTENT.matcher(new String(Files.readAllBytes(folder.resolve(MARK)), US_ASCII));
    if (!content.matches()) {
      throw new DamagedFileException(
          folder.resolve(MARK) + " is damaged, or has a format that needs a newer release.");
    }
    return Optional.of(new Ownership(content.group(1), Integer.parseInt(content.group(2))));
  }

  /** Whose the folder is, which must be a SecureKeeper data folder or a backup. */
  public static Ownership requireEncrypted(Path folder) throws IOException {
    if (!isMarked(folder)) {
      throw new ForeignDataException(folder + " is not a SecureKeeper data folder or backup.");
    }
    return ownership(folder).orElseThrow();
  }

  /** Marks a folder without data as the owner's, and refuses any other's. */
  public static void claim(Path folder, Ownership owner) throws IOException {
    Ownership found = ownership(folder).orElse(null);
    if (found == null) {
      Files.createDirectories(folder);
      String mark =
          "format=1\ndeployment=" + owner.deployment() + "\nkeys=" + owner.keySet() + "\n";
      SafeFiles.write(folder.resolve(MARK), mark.getBytes(US_ASCII));
    } else if (!found.equals(owner)) {
      throw foreign(folder, found, owner);
    }
  }

  public static void writeMyId(Path dataDir, long id) throws IOException {
    SafeFiles.write(dataDir.resolve("myid"), (id + "\n").getBytes(US_ASCII));
  }

  public static ForeignDataException foreign(Path folder, Ownership found, Object expected) {
    return new ForeignDataException(
        "%s holds the data of %s, not of %s.".formatted(folder, found, expected));
  }

  /** ZooKeeper's files of the kinds that a pattern names, such as "log". */
  public static List<Path> files(Path folder, String kinds) throws IOException {
    Path versioned = folder.resolve("version-2");
    try (Stream<Path> files =
        Files.isDirectory(versioned) ? Files.list(versioned) : Stream.empty()) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).matches(kinds + "\\..*"))
          .toList();
    }
  }
}
