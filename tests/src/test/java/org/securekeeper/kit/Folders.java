package org.securekeeper.kit;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** What a host or an operator does with a whole folder. */
public final class Folders {
  private Folders() {}

  public static Path copy(Path folder, Path target) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path one : all.toList()) {
        Files.copy(one, target.resolve(folder.relativize(one)), COPY_ATTRIBUTES);
      }
    }
    return target;
  }

  /** Puts a copy of {@code other} in the place of {@code folder}. */
  public static void replace(Path folder, Path other) throws IOException {
    SafeFiles.deleteTree(folder);
    copy(other, folder);
  }
}
