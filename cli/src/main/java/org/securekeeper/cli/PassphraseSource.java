package org.securekeeper.cli;

import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Where a passphrase comes from: a file, else a variable, else the terminal. Spaces around it do
 * not count, however it is given.
 *
 * @param option the one that names {@code file}
 */
record PassphraseSource(@Nullable Path file, String option, String variable) {
  String existing() throws IOException {
    String given = given();
    return given != null ? given : ask("Passphrase: ");
  }

  String existingOf(String name) throws IOException {
    String given = given();
    return given != null ? given : ask("Passphrase of " + name + ": ");
  }

  String chosen() throws IOException {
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

  private @Nullable String given() throws IOException {
    String given =
        file == null
            ? System.getenv(variable)
            : TextFiles.read(file).strip().lines().findFirst().orElse("");
    return given == null ? null : given.strip();
  }

  @SuppressWarnings("SystemConsoleNull") // on JDK 17, that is how to know
  private String ask(String prompt) throws IOException {
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword(prompt);
    if (typed == null) {
      throw new BadInputException(
          "A passphrase is needed, and there is no terminal to ask on. Use %s or %s."
              .formatted(option, variable));
    }
    return new String(typed).strip();
  }
}
