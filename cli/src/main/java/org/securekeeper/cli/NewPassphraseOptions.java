package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** A second passphrase, for a command that also needs the present one. */
final class NewPassphraseOptions {
  private static final String VARIABLE = "SECUREKEEPER_NEW_PASSPHRASE";
  private static final String OPTION = "--new-passphrase-file";

  @Option(
      names = OPTION,
      paramLabel = "FILE",
      description =
          "Its first line is the new passphrase. Otherwise " + VARIABLE + " is, or you are asked.")
  @Nullable Path file;

  @Option(names = "--no-passphrase", description = "Leave the secrets unencrypted.")
  boolean none;

  boolean areGiven() {
    return none || file != null;
  }

  /** Null for none. */
  @Nullable String chosen() throws IOException {
    if (none && file != null) {
      throw new BadInputException("Give either " + OPTION + " or --no-passphrase.");
    }
    return none ? null : source().chosen();
  }

  /** Of a folder that has been made already. */
  String existing() throws IOException {
    return source().existing();
  }

  private PassphraseSource source() {
    return new PassphraseSource(file, OPTION, VARIABLE);
  }
}
