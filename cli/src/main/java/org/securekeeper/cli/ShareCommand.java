package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "share",
    description =
        "Split the owner's secrets among members. In a folder that is shared already, propose these members.")
final class ShareCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Option(
      names = "--threshold",
      required = true,
      paramLabel = "K",
      description = "How many members it takes.")
  int threshold;

  @Parameters(paramLabel = "MEMBER.pem", arity = "1..*")
  List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Council council = new Council(threshold, Card.readAll(files), List.of()).checked();
    try (OwnerFolder owner = options.openCurrent()) {
      if (owner.joint().isPresent()) {
        Meeting meeting = options.meeting(owner);
        Motions.propose(meeting, meeting.council().withMembers(threshold, council.members()));
        return 0;
      }
      Secrets secrets = options.secrets(owner);
      Provisioner.survey(owner, secrets); // or the charter could undo what a newer copy has decided
      owner.share(secrets, council);
    }
    System.out.println("Shared " + options.folder + ". No passphrase opens it any more.");
    announce(council);
    System.out.println(
        "An older copy of the folder still opens as before, with the same secrets. Only 'rekey --to-owner' ends that.");
    return 0;
  }

  static void announce(Council council) {
    MemberCommand.print(council);
    Motions.warnIfFragile(council);
    System.out.println(
        "Have each member check their fingerprint, and prove with 'rehearse' that they can open it.");
  }
}
