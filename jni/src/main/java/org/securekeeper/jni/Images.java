package org.securekeeper.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.Installation;

/** The native files of one build. Reading them needs neither SGX nor the native library. */
public record Images(Path folder, String platform) {
  /** The kinds of enclave. Each has a file of its own. */
  public enum Kind {
    ENTRY,
    COUNTER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a SIGSTRUCT starts, and where it has MRENCLAVE (Intel SDM, volume 3D). */
  private static final byte[] SIGSTRUCT =
      HexFormat.of().parseHex("06000000e10000000000010000000000");

  private static final int MRENCLAVE_OFFSET = 960;
  private static final String LIBRARY = "libsecurekeeper.so";

  public static Images in(Path folder) throws IOException {
    Images images =
        new Images(folder, Files.readString(require(folder.resolve("platform"))).strip());
    require(folder.resolve(LIBRARY));
    for (Kind kind : Kind.values()) {
      require(images.file(kind));
    }
    return images;
  }

  private static Path require(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      throw new MachineException(
          "The native file " + file + " is missing. Run make, or set securekeeper.nativeDir.");
    }
    return file;
  }

  public boolean isVirtual() {
    return platform.equals("VIRTUAL");
  }

  public boolean isHardware() {
    return platform.equals("HW");
  }

  /**
   * The bridge in this folder, unless that is release 1's, which takes the machine key only from
   * the Java heap. Its enclaves run as well on the bridge that came with this jar.
   */
  Path library() throws IOException {
    Path given = require(folder.resolve(LIBRARY));
    if (isHardware() || hasMachineKeys(given)) {
      return given;
    }
    Path own = Installation.nativeFolder().resolve(LIBRARY);
    if (!Files.exists(own) || !hasMachineKeys(own)) {
      throw new MachineException(
          given + " is damaged, or older than this jar. Replace it with that of this release.");
    }
    return own;
  }

  private static boolean hasMachineKeys(Path library) throws IOException {
    return Files.readString(library, ISO_8859_1).contains("Bridge_openMachineKey");
  }

  Path file(Kind kind) {
    return folder.resolve(kind + ".enclave");
  }

  /** MRENCLAVE on SGX; the SHA-256 of the file on VIRTUAL. */
  public byte[] measurement(Kind kind) throws IOException {
    byte[] image = Files.readAllBytes(file(kind));
    if (isVirtual()) {
      return sha256(image);
    }
    for (int at = 0; at + MRENCLAVE_OFFSET + 32 <= image.length; at++) {
      if (Arrays.equals(image, at, at + SIGSTRUCT.length, SIGSTRUCT, 0, SIGSTRUCT.length)) {
        return Arrays.copyOfRange(image, at + MRENCLAVE_OFFSET, at + MRENCLAVE_OFFSET + 32);
      }
    }
    throw new MachineException(file(kind) + " is not a signed SGX enclave.");
  }

  public static byte[] sha256(byte[] bytes) {
    return Sha256.of(bytes);
  }
}
