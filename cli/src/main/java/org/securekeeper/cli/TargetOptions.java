package org.securekeeper.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The data folder that an offline command writes. */
final class TargetOptions {
  @Option(
      names = "--to",
      required = true,
      paramLabel = "DATADIR",
      description = "A new or empty folder.")
  Path folder;

  @Option(names = "--dry-run", description = "Go through every node, and write nothing.")
  boolean dryRun;
}
