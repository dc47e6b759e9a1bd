package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The mark that says whose ciphertext a data folder holds. */
@Deprecated
public final class DataFolder {
  private DataFolder() {}

  public static boolean isMarked(Path folder) {
    return org.securekeeper.protocol.internal.files.DataFolder.isMarked(folder);
  }

  public static Optional<Ownership> ownership(Path folder) throws IOException {
    return org.securekeeper.protocol.internal.files.DataFolder.ownership(folder)
        .map(Ownership::new);
  }

  public static void claim(Path folder, Ownership owner) throws IOException {
    org.securekeeper.protocol.internal.files.DataFolder.claim(folder, owner.target());
  }

  public static void writeMyId(Path dataDir, long id) throws IOException {
    org.securekeeper.protocol.internal.files.DataFolder.writeMyId(dataDir, id);
  }

  public static IOException foreign(Path folder, Ownership found, Object expected) {
    return org.securekeeper.protocol.internal.files.DataFolder.foreign(
        folder, found.target(), expected);
  }

  public static List<Path> files(Path folder, String kinds) throws IOException {
    return org.securekeeper.protocol.internal.files.DataFolder.files(folder, kinds);
  }
}
