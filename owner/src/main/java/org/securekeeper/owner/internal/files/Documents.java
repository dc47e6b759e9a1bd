package org.securekeeper.owner.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * The files of a shared folder. Anyone with access to its repository can write them, so they are
 * read strictly. Hashes and signatures are over the compact form, which an editor's or git's choice
 * of spaces and line ends does not change.
 */
public final class Documents {
  private static final int SIZE_MAX = 64 << 20;

  private static final ObjectMapper STRICT =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .build();

  private static final ObjectWriter READABLE =
      STRICT.writer(new DefaultPrettyPrinter().withArrayIndenter(new DefaultIndenter("  ", "\n")));

  private Documents() {}

  /** It must have {@code format: 1}. A failure names the file, and quotes nothing of it. */
  public static <T> T read(Path file, Class<T> type) throws IOException {
    JsonNode tree;
    try {
      tree = STRICT.readTree(bytesOf(file));
    } catch (JacksonException | CharConversionException e) {
      throw new DamagedFileException(
          file + " is not whole JSON, as after a conflict in git. Restore it.", e);
    }
    if (tree.path("format").asInt() != Json.FORMAT) {
      throw new DamagedFileException(
          file + " is damaged, or has a format that needs a newer release.");
    }
    return convert(tree, file, type);
  }

  /** A repository can hold a link to a device, which would never end. */
  public static byte[] bytesOf(Path file) throws IOException {
    if (Files.size(file) > SIZE_MAX || !Files.isRegularFile(file)) {
      throw new DamagedFileException(file + " is not a plain file of at most 64 MiB.");
    }
    return Files.readAllBytes(file);
  }

  /** A failure names {@code source}. */
  public static <T> T parse(byte[] json, Object source, Class<T> type) throws IOException {
    try {
      return convert(STRICT.readTree(json), source, type);
    } catch (JacksonException e) {
      throw damaged(source, e);
    }
  }

  static <T> T convert(JsonNode tree, Object source, Class<T> type) throws DamagedFileException {
    if (!tree.isObject()) {
      throw new DamagedFileException(source + " has been edited or damaged.");
    }
    try {
      return STRICT.treeToValue(tree, type);
    } catch (JacksonException | IllegalArgumentException e) {
      throw damaged(source, e);
    }
  }

  private static DamagedFileException damaged(Object source, Exception cause) {
    return new DamagedFileException(source + " has been edited or damaged.", cause);
  }

  /** Whole or not at all. It makes the folders above the file. */
  public static void write(Path file, Object document) throws IOException {
    SafeFiles.createDurableDirectories(SafeFiles.parent(file));
    SafeFiles.write(file, (READABLE.writeValueAsString(document) + "\n").getBytes(UTF_8));
  }

  static JsonNode tree(Object document) {
    return STRICT.valueToTree(document);
  }

  public static byte[] compact(Object document) {
    try {
      return STRICT.writeValueAsString(document).getBytes(UTF_8);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("records of text and numbers can always be written", e);
    }
  }

  /**
   * Refuses a link in or in place of {@code folder}, which would lead writes out of the owner's.
   */
  public static void requireNoLinks(Path folder) throws IOException {
    List<Path> all = new ArrayList<>(List.of(folder));
    all.addAll(in(folder, "(?s).*"));
    for (Path one : all) {
      if (Files.isSymbolicLink(one)) {
        throw new DamagedFileException(
            one + " is a link, which a shared folder never has. Remove it.");
      }
    }
  }

  /**
   * What {@code folder} holds under a name that fits {@code pattern}, in order. Git keeps no empty
   * folder, so it need not exist.
   */
  public static List<Path> in(Path folder, String pattern) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(one -> one.getFileName().toString().matches(pattern)).sorted().toList();
    }
  }
}
