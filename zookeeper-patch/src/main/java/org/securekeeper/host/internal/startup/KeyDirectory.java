package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Where keyDir is if no setting names it, and whether a replica can keep its keys there. */
final class KeyDirectory {
  private KeyDirectory() {}

  static Path besideConfiguration(Path zooCfg) {
    return SafeFiles.parent(zooCfg).resolve("keys");
  }

  /**
   * The folder beside zoo.cfg. If that cannot be made, it is one beside {@code dataDir}, but only
   * on the same file system: around a container's volume, nothing outlasts a restart.
   */
  static Path byDefault(Path zooCfg, Path dataDir) throws IOException {
    Path usual = besideConfiguration(zooCfg);
    Path data = dataDir.toAbsolutePath().normalize();
    if (Files.exists(usual) || data.getParent() == null) {
      return usual;
    }
    Path besideData = data.resolveSibling(data.getFileName() + "-keys");
    return Files.exists(besideData)
            || (!canWrite(usual) && canWrite(besideData) && device(besideData).equals(device(data)))
        ? besideData
        : usual;
  }

  /** Whether this user can write in {@code folder}, after making it if need be. */
  static boolean canWrite(Path folder) {
    Path existing = nearestExisting(folder);
    return Files.isDirectory(existing) && Files.isWritable(existing);
  }

  static MachineException notWritable(Path keyDir) {
    return new MachineException(
        "This user cannot write %s, so provision could store no keys there. Set securekeeper.keyDir to a lasting, writable folder outside the data folders."
            .formatted(keyDir));
  }

  private static Object device(Path folder) throws IOException {
    return Files.getAttribute(nearestExisting(folder), "unix:dev");
  }

  private static Path nearestExisting(Path path) {
    Path existing = path.toAbsolutePath();
    while (!Files.exists(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    return existing;
  }
}
