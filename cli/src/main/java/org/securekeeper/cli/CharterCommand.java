package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.charter.Explanation;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.SignedRevocations;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "charter",
    description = "Verify and read a shared folder's charter, which needs no key.")
final class CharterCommand {
  @Command(description = "Verify every charter and revocation, and print who approved what.")
  void log(@Mixin OwnerOptions options) throws IOException, GeneralSecurityException {
    Governance governance = options.meeting().store().governance();
    CharterChain chain = governance.chain();
    for (CharterChain.Entry entry : chain.entries()) {
      System.out.printf("Charter %d  %s%n", entry.step().number(), entry.hash());
      Motions.printIndented(signers(entry));
      Motions.printIndented(Explanation.of(entry.step()));
      entry.votes().flaws().forEach(Warnings::print);
    }
    governance.revocations().byId().values().stream()
        .sorted(Comparator.comparing(one -> one.revocation().time()))
        .forEach(CharterCommand::print);
    System.out.printf(
        "Verified the deployment %s up to charter %d. It takes %s.%n",
        chain.deployment(), chain.number(), chain.council());
  }

  private static List<String> signers(CharterChain.Entry entry) {
    String made = entry.step().made();
    return switch (entry.step().kind()) {
      case FOUNDING -> List.of("founded with the deployment's key at " + made);
      case OUTCOME ->
          List.of("made under the permit, and signed with the deployment's key at " + made);
      case PROPOSAL ->
          entry.votes().times().entrySet().stream()
              .map(vote -> "approved by " + vote.getKey() + " at " + vote.getValue())
              .toList();
    };
  }

  private static void print(SignedRevocations.Entry entry) {
    System.out.println(
        Terminal.escaped("Revoked by " + entry.signer() + " at " + entry.revocation().time()));
    Motions.printIndented(
        entry.revocation().clients().stream()
            .map(one -> one.name() + " sha256:" + one.keyHash())
            .toList());
  }

  @Command(
      description =
          "Propose to give up a charter that another copy of the folder has applied in the place of one here.")
  void abandon(@Mixin OwnerOptions options, @Parameters(paramLabel = "HASH") String hash)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      Motions.propose(
          meeting,
          meeting.store().governance().abandoning(hash.strip().toLowerCase(Locale.ROOT)),
          "");
    }
  }

  @Command(description = "Print the charter in force.")
  void show(@Mixin OwnerOptions options) throws IOException, GeneralSecurityException {
    CharterChain chain = options.meeting().store().chain();
    System.out.printf("Charter %d  %s%n", chain.number(), chain.hash());
    Motions.printIndented(Explanation.of(chain.clauses()));
  }
}
