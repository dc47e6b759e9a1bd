package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * A kind of file that operators copy in a hurry. It starts with a line that names its kind and
 * format, and ends with a hash, so that half a copy never passes for the whole.
 */
public record CheckedFile(String kind) {
  /** Such a file is held in memory. */
  public static final int SIZE_MAX = 512 << 20;

  /** How often to look for one that is expected. File systems on a network announce no change. */
  public static final Duration POLL = Duration.ofMillis(20);

  private static final int HASH_SIZE = 32;

  /** Replaces a file of this kind, and no other. */
  public void write(Path file, WireWriter body) throws IOException {
    if (Files.exists(file) && !isKindOf(file)) {
      throw new BadInputException(file + " exists, and is no " + kind + ". Name a new file.");
    }
    WireWriter content = new WireWriter().bytes(firstLine()).bytes(body.toBytes());
    byte[] bytes = content.bytes(Sha256.of(content.toBytes())).toBytes();
    requireSize(file, bytes.length);
    Files.createDirectories(SafeFiles.parent(file));
    SafeFiles.write(file, bytes);
  }

  /** The body of a whole file. */
  public WireReader read(Path file) throws IOException {
    requireSize(file, Files.size(file));
    if (!isKindOf(file)) {
      throw new DamagedFileException(
          file + " is no " + kind + ", or has a format that needs a newer release.");
    }
    byte[] bytes = Files.readAllBytes(file);
    int end = Math.max(0, bytes.length - HASH_SIZE);
    byte[] content = Arrays.copyOf(bytes, end);
    if (!Arrays.equals(Sha256.of(content), Arrays.copyOfRange(bytes, end, bytes.length))) {
      throw new DamagedFileException(file + " is cut short or damaged.");
    }
    WireReader body = new WireReader(content);
    body.bytes(firstLine().length);
    return body;
  }

  /** A text that changes whenever the file or the right to read it does. Empty if it is absent. */
  public static String state(Path file) throws IOException {
    try {
      return Files.readAttributes(file, "unix:ino,size,ctime,uid,mode").toString();
    } catch (NoSuchFileException absent) {
      return "";
    }
  }

  /** Refuses a size that {@code file} must not reach. */
  public static void requireSize(Path file, long size) throws BadInputException {
    if (size > SIZE_MAX) {
      throw new BadInputException(
          "%s has more than %d MiB of transactions since the base. Make a newer base."
              .formatted(file, SIZE_MAX >> 20));
    }
  }

  private boolean isKindOf(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(firstLine().length), firstLine());
    }
  }

  private byte[] firstLine() {
    return ("SecureKeeper " + kind + " 1\n").getBytes(US_ASCII);
  }
}
