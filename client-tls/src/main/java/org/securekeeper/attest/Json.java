package org.securekeeper.attest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.attest.AttestationException.Reason;

/** A JSON object of collateral, read strictly: no repeated name, no coercion, no default. */
final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private final JsonNode node;
  private final String subject;

  private Json(JsonNode node, String subject) {
    this.node = node;
    this.subject = subject;
  }

  /** Parses {@code text}, which failures call {@code subject}. */
  static Json parse(String text, String subject) throws AttestationException {
    try {
      return new Json(MAPPER.readTree(text), subject);
    } catch (JsonProcessingException e) {
      throw malformed(subject, "it is not JSON: " + e.getOriginalMessage());
    }
  }

  /** Returns the object in member {@code name} exactly as written, as its signature covers it. */
  static String verbatim(String text, String name, String subject) throws AttestationException {
    try (JsonParser parser = MAPPER.createParser(text.toCharArray())) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        boolean wanted = name.equals(parser.currentName());
        boolean object = parser.nextToken() == JsonToken.START_OBJECT;
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        if (wanted && object) {
          return text.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1);
        }
      }
    } catch (IOException e) {
      throw new AttestationException(Reason.MALFORMED_COLLATERAL, "malformed " + subject, e);
    }
    throw malformed(subject, name + " must be an object");
  }

  String text(String name) throws AttestationException {
    return require(name, node.path(name).isTextual(), "a string").textValue();
  }

  int number(String name) throws AttestationException {
    return require(name, node.path(name).isInt(), "an integer").intValue();
  }

  byte[] hex(String name) throws AttestationException {
    try {
      return Bytes.unhex(text(name));
    } catch (IllegalArgumentException e) {
      throw malformed(name + " must be hex");
    }
  }

  byte[] hex(String name, int size) throws AttestationException {
    byte[] bytes = hex(name);
    require(name, bytes.length == size, size + " bytes");
    return bytes;
  }

  Instant instant(String name) throws AttestationException {
    try {
      return Instant.parse(text(name));
    } catch (DateTimeException e) {
      throw malformed(name + " must be an ISO 8601 time");
    }
  }

  Json object(String name) throws AttestationException {
    return new Json(require(name, node.path(name).isObject(), "an object"), subject);
  }

  List<Json> objects(String name) throws AttestationException {
    List<Json> objects = new ArrayList<>();
    for (JsonNode element : array(name)) {
      objects.add(new Json(element, subject));
    }
    return objects;
  }

  /** Returns a list of strings, which is empty if the member is absent. */
  List<String> optionalTexts(String name) throws AttestationException {
    List<String> texts = new ArrayList<>();
    if (node.has(name)) {
      for (JsonNode element : array(name)) {
        require(name, element.isTextual(), "a list of strings");
        texts.add(element.textValue());
      }
    }
    return texts;
  }

  /** Checks what kind of document this is: one key signs several kinds. */
  void expectKind(String id, int version) throws AttestationException {
    require("version", number("version") == version, String.valueOf(version));
    require("id", text("id").equals(id), id); // which older versions lack
  }

  AttestationException malformed(String why) {
    return malformed(subject, why);
  }

  private static AttestationException malformed(String subject, String why) {
    return new AttestationException(
        Reason.MALFORMED_COLLATERAL, "malformed " + subject + ": " + why);
  }

  private JsonNode array(String name) throws AttestationException {
    return require(name, node.path(name).isArray(), "a list");
  }

  private JsonNode require(String name, boolean holds, String wanted) throws AttestationException {
    if (!holds) {
      throw malformed(name + " must be " + wanted);
    }
    return node.path(name);
  }
}
