package org.securekeeper.policy;

import java.io.IOException;
import java.util.Collection;
import java.util.function.IntPredicate;
import org.securekeeper.protocol.internal.Spelling;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** A cursor on one line of a policy. It steps over white space, and ends at a comment. */
final class Line {
  private final String text;
  private final int number;
  private int at;
  private int tokenStart;

  Line(String text, int number) {
    this.text = text;
    this.number = number;
  }

  private static boolean isSpace(int c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c);
  }

  /** Moves to the next token, and returns whether there is none. */
  boolean isOver() {
    while (at < text.length() && isSpace(text.charAt(at))) {
      at++;
    }
    tokenStart = at;
    return at == text.length() || text.charAt(at) == '#';
  }

  boolean sees(String symbol) {
    return !isOver() && text.startsWith(symbol, at);
  }

  boolean skip(String symbol) {
    boolean found = sees(symbol);
    at += found ? symbol.length() : 0;
    return found;
  }

  void expect(String symbol, String where) throws IOException {
    if (!skip(symbol)) {
      throw error("expected " + symbol + " " + where);
    }
  }

  boolean skipWord(String word) {
    int before = at;
    boolean found = word().equals(word);
    at = found ? at : before;
    return found;
  }

  /** Empty if there is none. */
  String word() {
    return run(c -> Character.isLetterOrDigit(c) || c == '_' || c == '-' || c == '.');
  }

  /** The next word, which must be one of {@code known}. */
  String oneOf(Collection<String> known, String what) throws IOException {
    String word = word();
    if (word.isEmpty()) {
      throw error(
          (what.startsWith("e") ? "expected an " : "expected a ")
              + what
              + (known.size() <= 16 ? ": " + String.join(", ", known) : ""));
    }
    if (!known.contains(word)) {
      String shown = word.substring(0, Math.min(word.length(), 64));
      throw error(
          "there is no "
              + what
              + " "
              + shown
              + (known.isEmpty() ? "" : ". Did you mean " + Spelling.closest(shown, known) + "?"));
    }
    return word;
  }

  String untilSpace() {
    return run(c -> !isSpace(c));
  }

  private String run(IntPredicate belongs) {
    boolean over = isOver();
    while (!over && at < text.length() && belongs.test(text.charAt(at))) {
      at++;
    }
    return text.substring(tokenStart, at);
  }

  /** A backslash keeps a quote or a backslash; before anything else it stands for itself. */
  String quoted() throws IOException {
    if (!skip("\"")) {
      throw error("expected a text in straight double quotes");
    }
    StringBuilder value = new StringBuilder();
    for (; at < text.length() && text.charAt(at) != '"'; at++) {
      at += text.startsWith("\\\"", at) || text.startsWith("\\\\", at) ? 1 : 0;
      value.append(text.charAt(at));
    }
    if (at++ == text.length()) {
      throw error("this quote is never closed");
    }
    return value.toString();
  }

  /** At the token that was looked at last. */
  IOException error(String problem) {
    return new BadInputException(
        "line %d, column %d: %s%s"
            .formatted(
                number,
                text.codePointCount(0, tokenStart) + 1,
                problem,
                problem.endsWith("?") ? "" : "."));
  }
}
