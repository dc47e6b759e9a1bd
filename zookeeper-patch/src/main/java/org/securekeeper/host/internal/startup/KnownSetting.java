package org.securekeeper.host.internal.startup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A setting of ZooKeeper's or ours, and what its values mean.
 *
 * @param otherwise its default; empty if it has none, or none that is fixed
 */
record KnownSetting(String name, Source source, Kind kind, String otherwise) {
  /** Who reads a setting. */
  enum Source {
    /** ZooKeeper's parser of zoo.cfg, which stops at a value of the wrong kind. */
    PARSER,
    /** Other code of ZooKeeper's, which takes a value of the wrong kind for the default. */
    PROPERTY,
    /** The same, but it looks only at the JVM's flags. */
    JVM,
    /** {@link Settings}. */
    OURS
  }

  enum Kind {
    /** A path that the replica makes and writes. */
    FOLDER,
    /** A path that it only reads. */
    FILE,
    ADDRESS,
    PORT,
    INT,
    LONG,
    /** True or false, in any case. Anything else reads as false. */
    FLAG,
    /** Yes or no, or true or false, in lower case. Anything else reads as the default. */
    SWITCH,
    /** A list of four-letter words. */
    WORDS,
    TEXT
  }

  static final List<KnownSetting> ALL = load();

  private static final List<String> ON = List.of("true", "yes", "on", "1");
  private static final List<String> OFF = List.of("false", "no", "off", "0");

  private static List<KnownSetting> load() {
    List<KnownSetting> all = new ArrayList<>();
    for (String name : Settings.NAMES) {
      Kind kind =
          name.equals("keyDir") ? Kind.FOLDER : name.endsWith("Dir") ? Kind.FILE : Kind.TEXT;
      all.add(new KnownSetting("securekeeper." + name, Source.OURS, kind, ""));
    }
    try (InputStream table = KnownSetting.class.getResourceAsStream("zookeeper-settings.txt")) {
      for (String line : new String(table.readAllBytes(), US_ASCII).lines().toList()) {
        String[] words = line.split(" ", -1);
        for (int i = 2; i < words.length && !line.startsWith("#"); i++) {
          String[] parts = (words[i] + "=").split("=", -1);
          all.add(
              new KnownSetting(
                  parts[0], Source.valueOf(words[0]), Kind.valueOf(words[1]), parts[1]));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return List.copyOf(all);
  }

  /** The setting of that name, in any case and with any of "._-" between its words. */
  static @Nullable KnownSetting find(String name) {
    String folded = fold(name);
    for (KnownSetting known : ALL) {
      int star = known.name.indexOf('*');
      if (star < 0 && fold(known.name).equals(folded)) {
        return known;
      }
      if (star >= 0 && name.regionMatches(true, 0, known.name, 0, star)) {
        String whole = known.name.substring(0, star) + name.substring(star);
        return new KnownSetting(whole, known.source, known.kind, known.otherwise);
      }
    }
    return null;
  }

  /** The setting that an unknown name is one slip of the keyboard away from, if there is one. */
  static @Nullable String misspeltAs(String name) {
    if (name.length() > 100) {
      return null;
    }
    Set<String> near = withOneLetterLess(name);
    return ALL.stream()
        .filter(known -> !known.name.endsWith("*"))
        .filter(
            known ->
                !Collections.disjoint(near, withOneLetterLess(known.name))
                    || (known.source == Source.OURS && known.name.endsWith("." + name)))
        .map(KnownSetting::name)
        .findFirst()
        .orElse(null);
  }

  private static Set<String> withOneLetterLess(String name) {
    String word = fold(name) + " ";
    return IntStream.range(0, word.length())
        .mapToObj(i -> (word.substring(0, i) + word.substring(i + 1)).strip())
        .collect(Collectors.toSet());
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replace(".", "").replace("_", "").replace("-", "");
  }

  /** What a value must be, if ZooKeeper would not read {@code value} as it is meant. */
  @Nullable String requirement(String value) {
    boolean valid =
        switch (kind) {
          case FOLDER, FILE, ADDRESS -> !value.isEmpty();
          case PORT, INT, LONG -> number(value) != null;
          case FLAG -> value.matches("(?i)true|false");
          case SWITCH -> value.equals(word(true)) || value.equals(word(false));
          case WORDS -> value.matches("(?i)(\\s*+(\\w++|\\*)?\\s*+(,|$))*+");
          case TEXT -> true;
        };
    if (valid) {
      return null;
    }
    return switch (kind) {
      case PORT, INT, LONG -> "a whole number from %d to %d".formatted(least(), greatest());
      case FLAG, SWITCH -> word(true) + " or " + word(false);
      case WORDS -> "a list with commas between its words";
      case ADDRESS -> "an address";
      default -> "a path";
    };
  }

  /** What ZooKeeper makes of {@code value}, in a form that {@link #meaning} has too. */
  String effect(String value) {
    return switch (kind) {
      case PORT, INT, LONG -> number(value) == null ? otherwise : meaning(value);
      case FLAG -> word(Boolean.parseBoolean(value));
      case SWITCH -> requirement(value) == null ? value : otherwise;
      case WORDS -> words(value, "\\s*,\\s*");
      default -> value;
    };
  }

  /** What a person means by {@code value}. Leaving it empty means the default. */
  String meaning(String value) {
    String lower = value.toLowerCase(Locale.ROOT);
    return switch (value.isEmpty() ? Kind.TEXT : kind) {
      case PORT, INT, LONG -> number(value) == null ? value : String.valueOf(number(value));
      case FLAG, SWITCH ->
          ON.contains(lower) || OFF.contains(lower) ? word(ON.contains(lower)) : value;
      case WORDS -> words(value, "[\\s,;]+");
      default -> value.isEmpty() ? otherwise : value;
    };
  }

  private String word(boolean on) {
    return (on ? ON : OFF).get(otherwise.matches("yes|no") ? 1 : 0);
  }

  /** ZooKeeper always answers srvr. */
  private static String words(String list, String separator) {
    List<String> words =
        Stream.concat(Pattern.compile(separator).splitAsStream(list), Stream.of("srvr"))
            .filter(word -> word.matches("\\w+|\\*"))
            .toList();
    return words.contains("*")
        ? "*"
        : words.stream().distinct().sorted().collect(Collectors.joining(","));
  }

  /** Outside its parser, ZooKeeper also takes hex, and would read a leading zero as octal. */
  private @Nullable BigInteger number(String text) {
    String decimal = source == Source.PARSER ? "[+-]?\\d{1,30}" : "[+-]?(0*\\d|[1-9]\\d{1,30})";
    BigInteger number;
    if (text.matches(decimal)) {
      number = new BigInteger(text);
    } else if (source != Source.PARSER && text.matches("0[xX]\\p{XDigit}{1,30}")) {
      number = new BigInteger(text.substring(2), 16);
    } else {
      return null;
    }
    long value = number.longValue();
    return number.bitLength() < Long.SIZE && value >= least() && value <= greatest()
        ? number
        : null;
  }

  private long least() {
    if (name.equals("tickTime")) {
      return 1;
    }
    return kind == Kind.PORT ? 0 : -greatest() - 1;
  }

  private long greatest() {
    return kind == Kind.PORT ? 65535 : kind == Kind.INT ? Integer.MAX_VALUE : Long.MAX_VALUE;
  }
}
