package org.securekeeper.client.internal.receipt;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Reads files as editors and shells save them. */
public final class SavedText {
  static final int MIB = 1 << 20;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private SavedText() {}

  /**
   * Reads a file or a pipe, but no further than the limit for {@code what}, such as "a receipt".
   */
  public static byte[] read(Path file, int limit, String what) throws IOException {
    if (Files.isDirectory(file)) {
      throw new MalformedException("A folder was given in place of " + what + ".");
    }
    checkSize(Files.size(file), limit, what);
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(limit + 1);
      checkSize(bytes.length, limit, what);
      return bytes;
    }
  }

  static void checkSize(long size, int limit, String what) throws MalformedException {
    if (size > limit) {
      throw new MalformedException("The limit for " + what + " is " + limit / MIB + " MiB.");
    }
  }

  /** Decodes UTF-8, or UTF-16 with a byte order mark, which Windows PowerShell writes. */
  public static String decode(byte[] bytes) {
    int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
    return new String(bytes, mark == 0xfffe || mark == 0xfeff ? UTF_16 : UTF_8);
  }

  /** The lines, without a byte order mark, line endings or the spaces around them. */
  static Stream<String> lines(String text) {
    String unmarked = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    return unmarked.lines().map(String::strip);
  }
}
