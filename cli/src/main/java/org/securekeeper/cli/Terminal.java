package org.securekeeper.cli;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.securekeeper.owner.internal.offline.Database;
import org.securekeeper.owner.internal.offline.Progress;

/** What several commands print in the same way. */
final class Terminal {
  /** On the standard error, so that the standard output holds only the result. */
  static final Progress PROGRESS =
      new Progress() {
        @Override
        public void loading(Path folder) {
          System.err.println("loading " + printable(folder.toString()));
        }

        @Override
        public void note(String text) {
          System.err.println(printable(text));
        }

        @Override
        public void advanced(String step, int nodes, int total) {
          System.err.printf("%s %,d of %,d nodes%n", step, nodes, total);
        }
      };

  private Terminal() {}

  /** Text from a user or a host, made harmless to a terminal. */
  static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  static String summary(Database database) {
    return "%,d nodes and %,d sessions up to zxid 0x%x"
        .formatted(database.size(), database.sessions().size(), database.zxid());
  }

  /** Controls, separators of lines, and what is invisible or turns the direction of text. */
  private static final Pattern NOT_TEXT = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  /** Such characters are written as in Java. */
  static String escaped(String text) {
    return NOT_TEXT.matcher(text).replaceAll(c -> Matcher.quoteReplacement(escape(c.group())));
  }

  private static String escape(String character) {
    return character.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining());
  }

  /** The same between quotes, so that nothing in it can pass for an escape or for its end. */
  static String quoted(String text) {
    return '"' + escaped(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }
}
