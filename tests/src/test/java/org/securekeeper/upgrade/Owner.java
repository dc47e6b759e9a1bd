package org.securekeeper.upgrade;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.WarmJvm;

/** An owner who works on a folder with the commands of one build. */
record Owner(Build build, Path folder) {
  Owner(Build build, Ensemble ensemble) {
    this(build, ensemble.owner());
  }

  /** Runs a command that must succeed, and returns what it printed. */
  String run(Object... words) throws IOException {
    return WarmJvm.run(
        build, Stream.concat(Stream.of(words), Stream.of("--owner", folder)).toArray());
  }
}
