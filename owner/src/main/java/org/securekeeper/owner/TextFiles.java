package org.securekeeper.owner;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Reads text as editors save it: UTF-8, or UTF-16 with a byte order mark. */
public final class TextFiles {
  private TextFiles() {}

  public static String read(Path file) throws IOException {
    return decode(Files.readAllBytes(file), file.toString());
  }

  /** The same for bytes from elsewhere. A failure names {@code file}. */
  public static String decode(byte[] bytes, String file) throws IOException {
    boolean wide = bytes.length >= 2 && (bytes[0] & 0xfe) == 0xfe;
    try {
      var charset = wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
      String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      if (text.indexOf('\0') >= 0) {
        throw new CharacterCodingException();
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new BadInputException(file + " is not text in UTF-8.", e);
    }
  }
}
