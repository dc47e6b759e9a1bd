package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "passphrase", description = "Change the passphrase of the owner's folder.")
final class PassphraseCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin NewPassphraseOptions next;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      if (owner.joint().isPresent()) {
        throw new BadInputException(
            options.folder
                + " is shared, so it has no passphrase. 'member passphrase' changes a member's.");
      }
      Secrets secrets = options.secrets(owner);
      owner.protect(secrets, next.chosen());
    }
    System.out.println(
        (next.none ? "The secrets are now unencrypted." : "Changed the passphrase.")
            + " Older copies of the folder open as before, and hold the same secrets.");
    System.out.println("If one has leaked, run 'rekey --to-owner'.");
    return 0;
  }
}
