package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Product;

/** A line of tests/upgrade/releases.txt, which `make upgrade` has built. */
record Release(String number) {
  static List<Release> all() throws IOException {
    List<String> lines =
        Files.readAllLines(Product.ROOT.resolve("tests/upgrade/releases.txt")).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .toList();
    assertThat(lines)
        .as("releases.txt")
        .isNotEmpty()
        .allMatch(line -> line.matches("\\d[\\d.]* [0-9a-f]{40}"), "a number and a full hash");
    return lines.stream().map(line -> new Release(line.split(" ")[0])).toList();
  }

  /** Its source tree. */
  Path root() {
    return Product.ROOT.resolve("build/releases").resolve(number);
  }

  Build build() {
    return new Build(root().resolve("dist"), Map.of());
  }

  @Override
  public String toString() {
    return "release " + number;
  }
}
