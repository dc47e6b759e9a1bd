package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;

/** Writes that a crash leaves either done or not begun. */
@Deprecated
public final class SafeFiles {
  /** Fills a new folder. */
  public interface Filler {
    void fill(Path folder) throws IOException;
  }

  private SafeFiles() {}

  public static void write(Path file, byte[] content) throws IOException {
    org.securekeeper.protocol.internal.files.SafeFiles.write(file, content);
  }

  public static void createFolder(Path folder, Filler filler) throws IOException {
    org.securekeeper.protocol.internal.files.SafeFiles.createFolder(folder, filler::fill);
  }

  public static void requireEmpty(Path folder) throws IOException {
    org.securekeeper.protocol.internal.files.SafeFiles.requireEmpty(folder);
  }

  public static void createPrivateDirectories(Path folder) throws IOException {
    org.securekeeper.protocol.internal.files.SafeFiles.createPrivateDirectories(folder);
  }

  public static void deleteTree(Path root) throws IOException {
    org.securekeeper.protocol.internal.files.SafeFiles.deleteTree(root);
  }

  public static Path parent(Path path) {
    return org.securekeeper.protocol.internal.files.SafeFiles.parent(path);
  }
}
