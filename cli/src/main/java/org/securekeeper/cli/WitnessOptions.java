package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Option;

/** New witnesses, and where their folders are made. */
final class WitnessOptions {
  @Option(
      names = "--witness",
      paramLabel = "HOST:PORT",
      split = ",",
      arity = "1..*",
      description = "A new witness of the history. A verified deployment has one or three.")
  List<String> addresses = new ArrayList<>();

  @Option(
      names = "--witness-dir",
      paramLabel = "DIR",
      description =
          "Where their folders witness-1 and so on are made. Default: beside the owner's.")
  @Nullable Path parent;

  Path parent(Path owner) throws IOException {
    if (parent != null && addresses.isEmpty()) {
      throw new BadInputException("--witness-dir needs --witness.");
    }
    Path chosen = parent != null ? parent : SafeFiles.parent(owner);
    if (SafeFiles.liesIn(chosen, owner)) {
      throw new BadInputException(
          "--witness-dir must lie outside the owner's folder, which gets backed up.");
    }
    return chosen;
  }

  /** {@code folders} are by address. */
  static void announce(Map<String, Path> folders) {
    folders.forEach(
        (address, folder) ->
            System.out.println("Made " + folder + " for the witness at " + address + "."));
    if (!folders.isEmpty()) {
      System.out.println(
          "Move each such folder to its machine, and run 'securekeeper witness --dir DIR' there. Keep no copy, and never restore one.");
      System.out.println(
          "'securekeeper witness keys' prints the witnesses.txt that checks their receipts.");
    }
  }
}
