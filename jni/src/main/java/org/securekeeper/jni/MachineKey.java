package org.securekeeper.jni;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * The secret that stands in for the CPU's where there is no SGX hardware. VIRTUAL enclaves seal
 * with it, and the owner knows the machine by it. It stays in native memory, so that a dump of the
 * Java heap, which has the sealed keys, cannot open them.
 */
public final class MachineKey {
  static final int SIZE = 32;
  private static final Path CORE_FILTER = Path.of("/proc/self/coredump_filter");

  final long address;
  private final Path file;

  /**
   * Reads {@code file}. If that is missing or damaged, this is a new key, and nothing is written
   * until {@link #save}. From here on, core dumps of this process hold none of its memory.
   */
  public MachineKey(Images images, Path file) throws IOException {
    Bridge.load(images);
    this.file = file;
    if (Files.exists(CORE_FILTER)) { // a kernel without this file writes no cores
      Files.writeString(CORE_FILTER, "0");
    }
    try {
      address = Bridge.openMachineKey(isSaved() ? nativeName(file) : null);
    } catch (EnclaveException e) {
      throw new MachineException("Cannot read " + file + ": " + e.getMessage() + ".", e);
    }
  }

  private static byte[] nativeName(Path file) {
    return file.toString().getBytes(Charset.forName(System.getProperty("native.encoding")));
  }

  /** Whether the file holds a whole key. */
  public boolean isSaved() throws IOException {
    return Files.exists(file) && Files.size(file) == SIZE;
  }

  /** Writes the file, whole or not at all. */
  public void save() throws IOException {
    SafeFiles.write(file, temporary -> Bridge.writeMachineKey(address, nativeName(temporary)));
  }

  /**
   * X25519 of {@code point} and this machine's private key, which derives from the machine key. The
   * base point gives the machine's public key.
   */
  public byte[] agree(byte[] point) {
    return Bridge.agree(address, point);
  }

  /** A copy of the key on the Java heap, where every heap dump will have it. */
  public byte[] copyToHeap() {
    return Bridge.revealMachineKey(address);
  }
}
