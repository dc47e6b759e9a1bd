package org.securekeeper.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.zookeeper.common.PathUtils;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.MarkBits;

/** Reads a policy: on each line a group, a rule, a mark, a comment or nothing. */
final class Parser<R> {
  /** Makes the caller's form of a rule. */
  interface RuleMaker<R> {
    R make(
        int line, String text, List<String> names, boolean andBelow, int rights, byte[] condition);
  }

  private static final int RULES_MAX = 10_000;
  private static final int MARKS_MAX = 1000;
  private static final String AND_BELOW = "/**";
  private static final List<String> RIGHTS =
      Arrays.stream(Right.values()).map(Right::toString).toList();

  final List<byte[]> groupConditions = new ArrayList<>();
  final List<R> rules = new ArrayList<>();
  final List<R> marks = new ArrayList<>();
  final List<Long> times = new ArrayList<>();
  private final RuleMaker<R> maker;
  private final Map<String, Integer> groups = new LinkedHashMap<>();

  Parser(RuleMaker<R> maker) {
    this.maker = maker;
  }

  void parse(String text) throws IOException {
    var lines = text.lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String source = lines.next();
      Line line = new Line(source, number);
      if (line.isOver()) {
        continue;
      }
      if (line.sees("/") || line.sees("\"")) {
        rule(line, number, source.strip());
      } else if (line.skipWord("group")) {
        group(line);
      } else if (line.skipWord("keep")) {
        mark(line, number, source.strip(), MarkBits.KEEP);
      } else if (line.skipWord("log")) {
        mark(line, number, source.strip(), MarkBits.LOG);
      } else {
        throw line.error("a line starts with a path, such as /apps/**, or with group, keep or log");
      }
      if (!line.isOver()) {
        throw line.error("expected and, or, or the end of the line");
      }
    }
  }

  private void group(Line line) throws IOException {
    String name = line.word();
    if (name.isEmpty() || groups.containsKey(name) || groups.size() == RULES_MAX) {
      throw line.error(
          name.isEmpty()
              ? "expected the group's name"
              : groups.containsKey(name)
                  ? "this group is defined already; join the two with or"
                  : "a policy may have 10,000 groups");
    }
    line.expect("=", "after the group's name");
    groupConditions.add(new Conditions(line, groups, times, false).parse());
    groups.put(name, groups.size());
  }

  private void rule(Line line, int number, String source) throws IOException {
    if (rules.size() == RULES_MAX) {
      throw line.error("a policy may have 10,000 rules; use * and groups to merge some");
    }
    String path = path(line);
    List<String> names = names(line, path);
    int rights = 0;
    do {
      rights |= Right.valueOf(line.oneOf(RIGHTS, "right").toUpperCase(Locale.ROOT)).bits;
    } while (line.skip(","));
    line.expect(":", "after the rights; quote a path that has spaces");
    byte[] condition = new Conditions(line, groups, times, true).parse();
    rules.add(maker.make(number, source, names, path.endsWith(AND_BELOW), rights, condition));
  }

  private void mark(Line line, int number, String source, int bit) throws IOException {
    if (marks.size() == MARKS_MAX) {
      throw line.error("a policy may have 1,000 keep and log lines; use * to merge some");
    }
    if (!line.sees("/") && !line.sees("\"")) {
      throw line.error("expected a path, such as /secrets/**");
    }
    boolean quoted = line.sees("\"");
    String path = path(line);
    if (path.matches("/zookeeper/quota(/.*)?")) {
      throw line.error("quotas have neither versions nor an access log");
    }
    if (!quoted && path.matches(".*[,:;]")) {
      throw line.error("a keep or log line has only one path; quote a name that ends like this");
    }
    marks.add(
        maker.make(number, source, names(line, path), path.endsWith(AND_BELOW), bit, new byte[0]));
    if (!line.isOver()) {
      throw line.error("a keep or log line has only one path; quote a path that has spaces");
    }
  }

  private static String path(Line line) throws IOException {
    return line.sees("\"") ? line.quoted() : line.untilSpace();
  }

  private static List<String> names(Line line, String pattern) throws IOException {
    boolean andBelow = pattern.endsWith(AND_BELOW);
    String path = pattern.substring(0, pattern.length() - (andBelow ? AND_BELOW.length() : 0));
    if (path.equals(andBelow ? "" : "/")) {
      return List.of();
    }
    try {
      PathUtils.validatePath(andBelow ? path + "/x" : path);
    } catch (IllegalArgumentException e) {
      throw line.error(
          "ZooKeeper has no such path: "
              + String.valueOf(e.getMessage())
                  .replaceFirst("(?s).*caused by ", "")
                  .replaceFirst(" @\\d+", ""));
    }
    List<String> names = List.of(path.substring(1).split("/"));
    if (path.contains("**")) {
      throw line.error("** can only be the last name of a path. Did you mean *?");
    }
    if (names.size() > Format.RULE_DEPTH_MAX) {
      throw line.error("a rule's path may have " + Format.RULE_DEPTH_MAX + " names");
    }
    if (path.matches("/zookeeper/quota(/.*)?")) {
      throw line.error("quotas follow the right admin on the real path; write the rule for that");
    }
    return names;
  }
}
