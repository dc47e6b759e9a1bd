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

/** Reads a policy: on each line a group, a rule, a comment or nothing. */
final class Parser<R> {
  /** Makes the caller's form of a rule. */
  interface RuleMaker<R> {
    R make(
        int line, String text, List<String> names, boolean andBelow, int rights, byte[] condition);
  }

  private static final int RULES_MAX = 10_000;
  private static final List<String> RIGHTS =
      Arrays.stream(Right.values()).map(Right::toString).toList();

  final List<byte[]> groupConditions = new ArrayList<>();
  final List<R> rules = new ArrayList<>();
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
      } else {
        throw line.error("a line starts with a path, such as /apps/**, or with group");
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
    String path = line.sees("\"") ? line.quoted() : line.untilSpace();
    boolean andBelow = path.endsWith("/**");
    List<String> names =
        names(line, andBelow ? path.substring(0, path.length() - 3) : path, andBelow);
    int rights = 0;
    do {
      rights |= Right.valueOf(line.oneOf(RIGHTS, "right").toUpperCase(Locale.ROOT)).bits;
    } while (line.skip(","));
    line.expect(":", "after the rights; quote a path that has spaces");
    byte[] condition = new Conditions(line, groups, times, true).parse();
    rules.add(maker.make(number, source, names, andBelow, rights, condition));
  }

  private static List<String> names(Line line, String path, boolean andBelow) throws IOException {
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
