package org.securekeeper.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The passphrase of a command that opens only one member's or key service's folder. */
final class OwnPassphraseOption {
  @Option(
      names = MemberOptions.PASSPHRASE_FILE,
      paramLabel = "FILE",
      description =
          "Its first line is the passphrase. Otherwise "
              + MemberOptions.VARIABLE
              + " is, or you are asked.")
  @Nullable Path file;

  PassphraseSource source() {
    return new PassphraseSource(file, MemberOptions.PASSPHRASE_FILE, MemberOptions.VARIABLE);
  }
}
