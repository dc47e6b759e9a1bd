package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Rehearsal;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rehearse",
    description =
        "Prove that these members can open the folder, and a backup with it. It changes nothing.")
final class RehearseCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin KeyOptions keys;
  @Mixin HistoryOptions history;

  @Option(names = "--from", paramLabel = "DIR", description = "A backup or data folder.")
  @Nullable Path backup;

  @Option(
      names = "--from-log",
      paramLabel = "DIR",
      description = "Its dataLogDir, if that is another folder.")
  @Nullable Path logs;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.attend(OwnerFolder.openReadOnly(options.folder), false)) {
      Secrets secrets = options.secrets(owner);
      System.out.println(
          owner.joint().isEmpty()
              ? "The owner's secrets open."
              : "The shares of %s open the secrets, under charter %d."
                  .formatted(
                      String.join(", ", options.meeting(owner).givers()),
                      owner.state().journal().charter().number()));
      Rehearsal.ofKeys(owner.state(), secrets, Instant.now());
      System.out.println("They can sign bundles for this deployment, and certify its enclaves.");
      if (backup == null) {
        System.out.println("No backup was tried. Name one with --from.");
        return 0;
      }
      SourceFolder source =
          SharedFolder.partOf(
              new SourceFolder(backup, logs, Terminal.PROGRESS), owner.state().deployment(), null);
      if (!VerifyCommand.isSound(source, keys, history, owner, secrets)) {
        return 1;
      }
      System.out.println("This backup can be recovered. Nothing was changed.");
      return 0;
    }
  }
}
