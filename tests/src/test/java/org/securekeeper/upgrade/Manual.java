package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.securekeeper.kit.Product;

/** The names that a release's docs folder promises. Finding none of a kind is a failure. */
record Manual(String text) {
  static Manual of(Release release) throws IOException {
    try (Stream<Path> files = Files.walk(release.root().resolve("docs"))) {
      return new Manual(
          files
              .filter(file -> file.toString().endsWith(".md"))
              .map(Product::read)
              .collect(Collectors.joining("\n")));
    }
  }

  /** Each setting of zoo.cfg, with the cell that gives its default. */
  Map<String, String> serverSettings() {
    Map<String, String> settings = new TreeMap<>();
    find(text, "(?m)^\\| `(securekeeper\\.\\w+)` \\| ([^|]*) \\|")
        .forEach(row -> settings.put(row.group(1), row.group(2)));
    assertThat(settings).as("the settings of zoo.cfg").isNotEmpty();
    return settings;
  }

  /** Those in the table that has their prefix as its heading, and any that are spelt out. */
  Set<String> clientProperties() {
    String prefix = "securekeeper.client.";
    Stream<String> inTable =
        find(text, "(?m)^\\| `securekeeper\\.client\\.` .*\n(\\|.*\n)+")
            .flatMap(table -> find(table.group(), "(?m)^\\| `(\\w+)`"))
            .map(row -> prefix + row.group(1));
    Stream<String> speltOut =
        find(text, "(?<![\\w.]{2})(?:-D)?(securekeeper\\.client\\.[a-z]\\w*)").map(m -> m.group(1));
    return some("the client's properties", Stream.concat(inTable, speltOut));
  }

  Set<String> metrics() {
    return some("the metrics", find(text, "(?m)^\\| `(securekeeper_\\w+)`").map(m -> m.group(1)));
  }

  Set<String> variables() {
    return some("the variables", find(text, "SECUREKEEPER_[A-Z_]+").map(MatchResult::group));
  }

  private static Stream<MatchResult> find(String text, String pattern) {
    return Pattern.compile(pattern).matcher(text).results();
  }

  private static Set<String> some(String what, Stream<String> names) {
    Set<String> all = names.collect(Collectors.toCollection(TreeSet::new));
    assertThat(all).as(what).isNotEmpty();
    return all;
  }
}
