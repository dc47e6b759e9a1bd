package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.BehindException;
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

  /** Warns if the folder is known to be behind. */
  OwnerFolder open() throws IOException {
    OwnerFolder owner = OwnerFolder.open(folder);
    if (owner.state().journal().isBehind()) {
      System.err.println("warning: this owner's folder is behind. Run 'securekeeper catch-up'.");
    }
    return owner;
  }

  /**
   * For a command that makes keys or hands them out: refuses a folder that is known to be behind.
   */
  OwnerFolder openCurrent() throws IOException {
    OwnerFolder owner = OwnerFolder.open(folder);
    if (owner.state().journal().isBehind()) {
      owner.close();
      throw BehindException.ofReplicas();
    }
    return owner;
  }

  String passphrase() throws IOException {
    return source().existing();
  }

  String newPassphrase() throws IOException {
    return source().chosen();
  }

  private PassphraseSource source() {
    return new PassphraseSource(passphraseFile, "--passphrase-file", VARIABLE);
  }
}
