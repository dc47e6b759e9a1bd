package org.securekeeper.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** What `make stand-ins` builds from tests/stand-ins. */
public final class StandIns {
  private static final Path FOLDER =
      Product.ROOT.resolve("build/" + Product.platform() + "/stand-ins");

  /**
   * Today's enclaves, with hardware's code for evidence. A misaligned crossing loses the enclave.
   */
  public static final Path NATIVE = FOLDER.resolve("native");

  private StandIns() {}

  /** The environment of a process whose clock is wrong by {@code shift}. */
  public static Map<String, String> clockAhead(Duration shift) {
    return Map.of(
        "LD_PRELOAD", FOLDER.resolve("shifted_clock.so").toString(),
        "CLOCK_SHIFT", String.valueOf(shift.toSeconds()));
  }

  /** Copies the quoting library into the folder whose files will steer it. */
  public static Path quotingLibraryIn(Path folder) throws IOException {
    String name = "libsgx_dcap_ql.so.1";
    return Files.copy(FOLDER.resolve(name), Files.createDirectories(folder).resolve(name));
  }
}
