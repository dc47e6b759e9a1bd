package org.securekeeper.cli;

import picocli.CommandLine.Option;

/** For the commands that make server certificates. */
final class ClockOption {
  @Option(
      names = "--ignore-clock",
      description = "Go by this machine's clock, even where a replica's disagrees with it.")
  boolean ignored;
}
