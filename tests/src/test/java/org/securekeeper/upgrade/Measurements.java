package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.WarmJvm;

/** Reads what `securekeeper measure` prints. */
final class Measurements {
  private static final Pattern LINE = Pattern.compile("(?m)^(\\w+) +([0-9a-f]{64})$");

  private Measurements() {}

  /** In hex, by the kind of enclave. */
  static Map<String, String> of(Build by, Path nativeFolder) throws Exception {
    Map<String, String> measurements =
        LINE.matcher(WarmJvm.run(by, "measure", nativeFolder))
            .results()
            .collect(Collectors.toMap(line -> line.group(1), line -> line.group(2)));
    assertThat(measurements).containsKeys("entry", "counter");
    return measurements;
  }
}
