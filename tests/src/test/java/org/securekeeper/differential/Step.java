package org.securekeeper.differential;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.zookeeper.common.PathUtils;

/**
 * One request of one session.
 *
 * @param paths of the request or of each of its parts, where they have one
 * @param body as it is sent, which may be damaged
 */
record Step(int session, int opcode, List<String> paths, byte[] body, String description) {
  /** Not ZooKeeper's: the session is taken up on a new connection. */
  static final int RECONNECT = -1000;

  /** A byte that is no UTF-8 takes the place of the sign. */
  boolean hasValidPaths() {
    try {
      paths.forEach(PathUtils::validatePath);
      if (description.matches("(?s)\\w*Watch.*")) {
        Pattern.compile("\"([^\"]*)\"|null")
            .matcher(description)
            .results()
            .forEach(path -> PathUtils.validatePath(path.group(1)));
      }
      return paths.stream().noneMatch(path -> path.contains("\u00a7"))
          && !description.contains("\u00a7");
    } catch (IllegalArgumentException invalid) {
      return false;
    }
  }

  @Override
  public String toString() {
    String escaped =
        description
            .chars()
            .mapToObj(c -> c < ' ' || c > '~' ? "\\u%04x".formatted(c) : Character.toString(c))
            .reduce("", String::concat);
    return "session " + session + ", opcode " + opcode + ": " + escaped;
  }
}
