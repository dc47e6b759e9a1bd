package org.securekeeper.owner.internal.files;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/** The owner's files: JSON, each with the number of its format. */
public final class Json {
  public static final int FORMAT = 1;
  public static final ObjectMapper MAPPER =
      new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT);

  private Json() {}

  public static <T> T read(Path file, Class<T> type) throws IOException {
    return parse(Files.readAllBytes(file), file, type);
  }

  /** A failure names {@code file}. */
  public static <T> T parse(byte[] json, Object file, Class<T> type) throws IOException {
    return parse(json, file, type, FORMAT);
  }

  /** The same for a file that has formats up to {@code newest}. */
  public static <T> T parse(byte[] json, Object file, Class<T> type, int newest)
      throws IOException {
    try {
      JsonNode tree = MAPPER.readTree(json);
      int format = tree.path("format").asInt();
      if (format < FORMAT || format > newest) {
        throw new DamagedFileException(
            file + " is damaged, or has a format that needs a newer release.");
      }
      return MAPPER.treeToValue(tree, type);
    } catch (JacksonException e) {
      throw damaged(file, e);
    }
  }

  /** Without Jackson's message, which would quote a file that may hold keys. */
  public static DamagedFileException damaged(Object file, JacksonException cause) {
    return new DamagedFileException(file + " is damaged. Restore it from a backup.", cause);
  }
}
