package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes the folder of a member or of a key service. */
final class KeyholderOptions {
  @Parameters(paramLabel = "NAME", description = "ASCII letters, digits and ._@-")
  String name = "";

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder.")
  Path out;

  @Option(names = "--no-passphrase", description = "Leave the private keys unencrypted.")
  boolean noPassphrase;

  @Mixin OwnPassphraseOption passphrase;

  void create(Keyholder.Role role) throws IOException, GeneralSecurityException {
    Card.requireName(name);
    SafeFiles.requireEmpty(out);
    Card card =
        Keyholder.create(out, role, name, noPassphrase ? null : passphrase.source().chosen());
    System.out.printf(
        "Made %s. Keep it to yourself, and hand on only %s.%nThe fingerprint of %s is %s%n",
        out, role.cardIn(out), name, card.fingerprint());
  }
}
