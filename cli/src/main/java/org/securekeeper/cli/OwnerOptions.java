package org.securekeeper.cli;

import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** What every command of the owner's takes. */
final class OwnerOptions {
  private static final String VARIABLE = "SECUREKEEPER_PASSPHRASE";

  @Option(
      names = "--owner",
      required = true,
      paramLabel = "DIR",
      description = "The owner's folder.")
  Path folder;

  @Option(
      names = "--passphrase-file",
      paramLabel = "FILE",
      description =
          "Its first line is the passphrase. Otherwise " + VARIABLE + " is, or you are asked.")
  @Nullable Path passphraseFile;

  OwnerFolder open() throws IOException {
    return OwnerFolder.open(folder);
  }

  String passphrase() throws IOException {
    String given = given();
    return given != null ? given : ask("Passphrase: ");
  }

  String newPassphrase() throws IOException {
    String passphrase = given();
    if (passphrase == null) {
      passphrase = ask("New passphrase: ");
      if (!passphrase.equals(ask("Once more: "))) {
        throw new BadInputException("The two passphrases differ.");
      }
    }
    if (passphrase.isEmpty()) {
      throw new BadInputException("The passphrase is empty. To have none, pass --no-passphrase.");
    }
    return passphrase;
  }

  /** Spaces around a passphrase do not count, however it is given. */
  private @Nullable String given() throws IOException {
    String given =
        passphraseFile == null
            ? System.getenv(VARIABLE)
            : TextFiles.read(passphraseFile).strip().lines().findFirst().orElse("");
    return given == null ? null : given.strip();
  }

  @SuppressWarnings("SystemConsoleNull") // on JDK 17, that is how to know
  private static String ask(String prompt) throws IOException {
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword(prompt);
    if (typed == null) {
      throw new BadInputException(
          "A passphrase is needed, and there is no terminal to ask on. Use --passphrase-file or "
              + VARIABLE
              + ".");
    }
    return new String(typed).strip();
  }
}
