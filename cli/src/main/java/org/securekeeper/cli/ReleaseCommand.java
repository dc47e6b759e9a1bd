package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.meeting.ShareRequest;
import org.securekeeper.owner.internal.members.Keyholder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "release",
    description = "Give your share to another member's request. Without an id, list the requests.")
final class ReleaseCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(paramLabel = "REQUEST", arity = "0..1")
  @Nullable String id;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      Keyholder reader = meeting.requirePresent().get(0);
      Governance governance = meeting.store().governance();
      if (id == null) {
        for (ShareRequest request : ShareRequest.allOpen(governance, Instant.now())) {
          describe(request, reader);
        }
        return 0;
      }
      owner.requireWritable();
      ShareRequest request = ShareRequest.read(governance, id, Instant.now());
      describe(request, reader);
      for (Keyholder member : meeting.present()) {
        request.answer(meeting.releaseOf(member));
        System.out.printf("Released the share of %s to that request alone.%n", member.name());
      }
      System.out.printf(
          "With enough shares, the machine of %s has all the secrets.%n", request.asker());
    }
    return 0;
  }

  private static void describe(ShareRequest request, Keyholder reader)
      throws IOException, GeneralSecurityException {
    System.out.printf(
        "%s  %s asks until %s, to run: %s%n",
        request.id(),
        request.asker(),
        Instant.ofEpochSecond(request.terms().expires()),
        Terminal.escaped(request.commandFor(reader)));
  }
}
