package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The mark that says whose ciphertext a dataDir or dataLogDir holds, and in which format. */
public final class DataFolder {
  private static final String MARK = "securekeeper.format";
  private static final Pattern CONTENT =
      Pattern.compile("format=(\\d+)\\s+deployment=([0-9a-f]{64})\\s*");

  private DataFolder() {}

  /**
   * The deployment that the folder belongs to; none if it has no data yet.
   *
   * @throws IOException if it holds data that this release cannot serve
   */
  public static Optional<String> deployment(Path folder) throws IOException {
    Path mark = folder.resolve(MARK);
    if (!Files.exists(mark)) {
      if (hasData(folder)) {
        throw new IOException(
            folder
                + " holds the data of plain ZooKeeper, which is not encrypted. Use an empty folder.");
      }
      return Optional.empty();
    }
    Matcher content = CONTENT.matcher(new String(Files.readAllBytes(mark), US_ASCII));
    if (!content.matches() || !content.group(1).equals("1")) {
      throw new IOException(mark + " is damaged, or has a format that needs a newer release.");
    }
    return Optional.of(content.group(2));
  }

  /** Marks a folder without data as the deployment's, and refuses any other's. */
  public static void claim(Path folder, String deployment) throws IOException {
    Optional<String> found = deployment(folder);
    if (found.isEmpty()) {
      Files.createDirectories(folder);
      SafeFiles.write(
          folder.resolve(MARK), ("format=1\ndeployment=" + deployment + "\n").getBytes(US_ASCII));
    } else if (!found.get().equals(deployment)) {
      throw new IOException(
          "%s holds the data of deployment %s, not of %s."
              .formatted(folder, found.get(), deployment));
    }
  }

  private static boolean hasData(Path folder) throws IOException {
    Path versioned = folder.resolve("version-2");
    try (Stream<Path> files =
        Files.isDirectory(versioned) ? Files.list(versioned) : Stream.empty()) {
      return files.anyMatch(
          file -> String.valueOf(file.getFileName()).matches("(log|snapshot)\\..*"));
    }
  }
}
