package org.securekeeper.host.internal.startup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * One setting of a zoo.cfg, read twice: as ZooKeeper does, which takes the file for Java properties
 * in Latin-1, and as a person would.
 *
 * @param number of its first line, counted from 1
 * @param difference why the two readings differ; null if they do not
 * @param typed the value as it stands in the file, without comment and quotes
 * @param padded whether it ends in a space, which ZooKeeper strips from all but a replica's line
 * @param continuations the lines that a backslash has joined to the first
 */
record ConfigLine(
    int number,
    Reading read,
    Reading meant,
    @Nullable String difference,
    String typed,
    boolean padded,
    List<String> continuations) {
  record Reading(String name, String value) {}

  private static final int FILE_BYTES_MAX = 1 << 20;
  private static final int SETTINGS_MAX = 2000;
  private static final int SETTING_BYTES_MAX = 16 << 10;
  private static final String BLANK = "[\\s\\p{Z}\\p{Cf}]";
  private static final Pattern SETTING =
      Pattern.compile(
          "(?s)(?<prefix>(?i:export%1$s++|set%1$s++)?(?:-D)?(?i:zookeeper\\.)?)".formatted(BLANK)
              + "[\"']?(?<name>[^=:\"'\\s\\p{Z}\\p{Cf}]*+)[\"']?%1$s*+[=:]?%1$s*+".formatted(BLANK)
              + "(?<value>.*)");
  private static final Pattern QUOTED =
      Pattern.compile(
          "(?s)(?:\"([^\"]*+)\"|'([^']*+)'|[“„‘]([^”“’]*+)[”“’])%s*+(?:(?:[#;]|//).*)?"
              .formatted(BLANK));
  private static final Pattern COMMENT =
      Pattern.compile(
          "(?:^|(?<!\\\\)%s)(?:#|//\\s|;(?!\\s*[\\w.:\\[\\]-]*\\d$))|;$".formatted(BLANK));

  /** The lines that are neither empty nor comments. */
  static List<ConfigLine> readAll(Path file) throws IOException {
    List<String> lines = text(file).lines().toList();
    List<ConfigLine> settings = new ArrayList<>();
    for (int first = 0, last = 0; first < lines.size(); first = ++last) {
      if (lines.get(first).matches("(?s)[ \t\f]*+([#!].*)?")) {
        continue;
      }
      while (goesOn(lines.get(last)) && last + 1 < lines.size()) {
        last++;
      }
      if (settings.size() == SETTINGS_MAX) {
        throw new BadInputException(file + " has more than 2,000 settings, so it is no zoo.cfg.");
      }
      List<String> setting = lines.subList(first, last + 1);
      if (String.join("\n", setting).length() > SETTING_BYTES_MAX) {
        throw new BadInputException(file + ", line " + (first + 1) + " is longer than 16 KiB.");
      }
      try {
        settings.add(of(first + 1, setting));
      } catch (IllegalArgumentException e) {
        throw new BadInputException(
            "%s, line %d: \\u must be followed by four hex digits. Write a backslash as \\\\."
                .formatted(file, first + 1),
            e);
      }
    }
    return settings;
  }

  private static String text(Path file) throws IOException {
    try (InputStream input = Files.newInputStream(file)) {
      String text = new String(input.readNBytes(FILE_BYTES_MAX + 1), ISO_8859_1);
      if (text.length() > FILE_BYTES_MAX) {
        throw new BadInputException(file + " is larger than 1 MiB, so it is no zoo.cfg.");
      }
      if (text.indexOf('\0') >= 0) {
        throw new BadInputException(file + " must be saved as UTF-8 without a byte order mark.");
      }
      return text;
    }
  }

  private static boolean goesOn(String line) {
    return (line.length() - line.replaceFirst("(?<!\\\\)\\\\++$", "").length()) % 2 == 1;
  }

  private static ConfigLine of(int number, List<String> lines) throws IOException {
    Reading read = load(String.join("\n", lines));
    String bytes = String.join("\n", lines).replaceAll("\\\\\n[ \t\f]*", "");
    String unicode = new String(bytes.getBytes(ISO_8859_1), UTF_8);
    String text = unicode.contains("\uFFFD") ? bytes : unicode; // or else it really is Latin-1
    Matcher parts = SETTING.matcher(strip(text));
    if (!parts.matches()) {
      throw new IllegalStateException("each part of the pattern is optional");
    }
    String value = parts.group("value");
    Matcher quoted = QUOTED.matcher(value);
    Matcher comment = COMMENT.matcher(value);
    String typed = value;
    String why = "ZooKeeper reads the file as Latin-1, and misreads a character that is not ASCII";
    if (quoted.matches()) {
      typed = quoted.replaceFirst("$1$2$3");
      why = "ZooKeeper takes the quotes as part of the value";
    } else if (comment.find()) {
      typed = strip(value.substring(0, comment.start()));
      why = "ZooKeeper takes a comment or semicolon as part of the value";
    }
    if (!parts.group("prefix").isEmpty()) {
      why = "ZooKeeper ignores a setting with \"" + parts.group("prefix").strip() + "\" in front";
    } else if (text.startsWith("\uFEFF")) {
      why = "ZooKeeper takes the byte order mark as part of the name";
    } else if (text.strip().matches("(?s)[\"'].*")) {
      why = "ZooKeeper takes the quotes as part of the name";
    }
    var meant = new Reading(load(parts.group("name")).name(), load("name=" + typed).value());
    boolean same = meant.equals(read) || parts.group("name").startsWith("#");
    boolean padded = bytes.endsWith(" ") || bytes.endsWith("\t");
    return new ConfigLine(
        number, read, meant, same ? null : why, typed, padded, lines.subList(1, lines.size()));
  }

  /** Also of the spaces and marks that come with text pasted from a web page. */
  private static String strip(String text) {
    return text.replaceAll("^%1$s++|(?<!%1$s)%1$s++$".formatted(BLANK), "");
  }

  private static Reading load(String text) throws IOException {
    Properties one = new Properties();
    one.load(new StringReader(text));
    var entry = one.entrySet().stream().findAny().orElse(Map.entry("", ""));
    return new Reading(entry.getKey().toString().trim(), entry.getValue().toString().trim());
  }

  /** Names the line in front of {@code text}. */
  String say(Path file, String text) {
    return "%s, line %d: %s".formatted(file, number, text);
  }
}
