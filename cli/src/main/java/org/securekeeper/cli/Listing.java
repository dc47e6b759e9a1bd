package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.audit.Actor;

/** Prints records as they come, one a line: in columns for people, or as JSON for programs. */
final class Listing implements AutoCloseable {
  private static final int KEY_SHOWN = "sha256:".length() + 8;
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private final Writer out = new BufferedWriter(new OutputStreamWriter(System.out, UTF_8), 1 << 16);
  private final @Nullable JsonGenerator json;
  private final int[] widths;
  private int column;

  /** Each heading is as wide as its column. JSON has none. */
  Listing(boolean asJson, String... headings) throws IOException {
    widths = Stream.of(headings).mapToInt(String::length).toArray();
    json =
        asJson
            ? new JsonFactoryBuilder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .rootValueSeparator("")
                .build()
                .createGenerator(out)
            : null;
    if (!asJson) {
      out.write(String.join("  ", headings) + "\n");
    }
  }

  /** Starts a line with when it was, and who it was. A time that no witness confirms gets a "?". */
  void begin(Instant time, boolean confirmed, long zxid, Actor actor) throws IOException {
    if (json != null) {
      json.writeStartObject();
      json.writeStringField("time", TIME.format(time));
      json.writeBooleanField("timeConfirmed", confirmed);
    } else {
      cell(TIME.format(time) + (confirmed ? "" : "?"));
    }
    text("zxid", "0x" + Long.toHexString(zxid));
    text("certificate", actor.subject());
    text(
        "key",
        json != null || actor.key().isEmpty() ? actor.key() : actor.key().substring(0, KEY_SHOWN));
  }

  /** A column, or a member. Text that could be taken for several columns is quoted. */
  void text(String name, String text) throws IOException {
    if (json != null) {
      json.writeStringField(name, text.isEmpty() ? null : text);
    } else {
      cell(text.isEmpty() ? "-" : isPlain(text) ? text : Terminal.quoted(text));
    }
  }

  private static boolean isPlain(String text) {
    return text.chars().allMatch(c -> c > ' ' && c <= '~' && c != '"');
  }

  /** A member that only JSON has. */
  void member(String name, @Nullable String text) throws IOException {
    if (json != null) {
      json.writeStringField(name, text);
    }
  }

  /** A column that JSON does not have. It must be safe to print. */
  void cell(String text) throws IOException {
    if (json == null) {
      out.write(text);
      if (++column < widths.length) {
        out.write(" ".repeat(2 + Math.max(0, widths[column - 1] - text.length())));
      }
    }
  }

  void end() throws IOException {
    column = 0;
    if (json == null) {
      out.write('\n');
    } else {
      json.writeEndObject();
      json.writeRaw('\n');
    }
  }

  /** The standard output stays open. */
  @Override
  public void close() throws IOException {
    if (json != null) {
      json.flush();
    }
    out.flush();
  }
}
