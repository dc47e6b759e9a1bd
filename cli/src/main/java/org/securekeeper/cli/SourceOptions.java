package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import picocli.CommandLine.Option;

/** The data folder that an offline command reads, and never changes. */
final class SourceOptions {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "DATADIR",
      description = "The folder that has version-2, or version-2 itself.")
  Path folder;

  @Option(
      names = "--from-log",
      paramLabel = "DIR",
      description = "Its dataLogDir, if that is another folder.")
  @Nullable Path logFolder;

  /** Of a shared ensemble's folder, this gives that deployment's part. */
  SourceFolder open(OwnerState state) throws IOException {
    return SharedFolder.partOf(open(), state.deployment(), null);
  }

  SourceFolder open() throws IOException {
    return new SourceFolder(folder, logFolder, Terminal.PROGRESS);
  }
}
