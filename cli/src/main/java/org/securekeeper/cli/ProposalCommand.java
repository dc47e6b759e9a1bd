package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Explanation;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.charter.Proposal;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "proposal", description = "Decide on changes to a shared folder's charter.")
final class ProposalCommand {
  private static final String ID = "As 'list' prints it.";

  @Command(description = "List the proposals that have not been applied.")
  void list(
      @Mixin OwnerOptions options,
      @Option(names = "--ids", description = "Print only the ids of those that still can be.")
          boolean ids)
      throws IOException, GeneralSecurityException {
    Docket docket = docketOf(options.meeting());
    if (ids) {
      docket.open().forEach(motion -> System.out.println(motion.id()));
      return;
    }
    Table table = new Table("PROPOSAL", "STATE", "APPROVED BY", "");
    for (Docket.Item item : docket.items()) {
      Motion motion = item.motion();
      if (motion == null) {
        table.add(item.id(), "void", "", Terminal.escaped(item.problem()));
      } else {
        table.add(
            item.id(),
            motion.isWithdrawn() ? "withdrawn" : motion.hasPassed() ? "passed" : "open",
            String.join(",", motion.approvals().times().keySet()),
            Terminal.escaped(summary(Explanation.of(motion.proposal()))));
      }
    }
    System.out.println(table);
  }

  private static String summary(List<String> lines) {
    String last = lines.isEmpty() ? "" : lines.get(lines.size() - 1);
    return lines.size() > 1 ? "%s (and %,d more)".formatted(last, lines.size() - 1) : last;
  }

  private static Docket docketOf(Meeting meeting) {
    return new Docket(meeting.store().chain());
  }

  @Command(description = "Show what a proposal changes, and who has approved it.")
  void show(@Mixin OwnerOptions options, @Parameters(paramLabel = "ID", description = ID) String id)
      throws IOException, GeneralSecurityException {
    Meeting meeting = options.meeting();
    Proposal proposal = docketOf(meeting).proposal(id);
    Motions.describe(proposal);
    if (!wasApplied(proposal, meeting)) {
      Motions.advise(docketOf(meeting).motion(id));
    }
  }

  /** It says so too. */
  private static boolean wasApplied(Proposal proposal, Meeting meeting) {
    boolean applied = meeting.store().chain().has(proposal.number(), proposal.hash());
    if (applied) {
      System.out.println("It has been applied already, as charter " + proposal.number() + ".");
    }
    return applied;
  }

  @Command(description = "Sign a proposal.")
  void approve(
      @Mixin OwnerOptions options, @Parameters(paramLabel = "ID", description = ID) String id)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      meeting.requirePresent();
      Motion motion = docketOf(meeting).motion(id);
      Motions.describe(motion.proposal());
      Motions.advise(meeting.approve(motion));
      for (Motion rival : docketOf(meeting).open()) {
        if (!rival.id().equals(motion.id())) {
          Warnings.print(
              "proposal "
                  + rival.id()
                  + " has the same parent. Only one of the two can be applied, unless you combine them.");
        }
      }
    }
  }

  @Command(
      description =
          "Propose the changes of several proposals as one. Those of your own are withdrawn.")
  void combine(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "ID", arity = "2..*", description = ID) List<String> ids)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      List<Motion> parts = new ArrayList<>();
      for (String id : ids) {
        parts.add(docketOf(meeting).motion(id));
      }
      Motions.conclude(meeting, meeting.combine(parts), "");
    }
  }

  @Command(description = "Withdraw your proposal, or your approval of another's.")
  void withdraw(
      @Mixin OwnerOptions options, @Parameters(paramLabel = "ID", description = ID) String id)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      Motions.advise(meeting.withdraw(docketOf(meeting).motion(id)));
      System.out.println(
          "A dishonest member could still use the approvals so far, until any other proposal has been applied.");
    }
  }

  @Command(
      description =
          "Put a proposal in force that has passed. Only a change of members needs their shares.")
  void apply(
      @Mixin OwnerOptions options, @Parameters(paramLabel = "ID", description = ID) String id)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      if (!wasApplied(docketOf(meeting).proposal(id), meeting)) {
        Motions.apply(meeting, docketOf(meeting).motion(id));
        System.out.println("Replicas get it from a key service, or at the next 'provision'.");
      }
    }
  }
}
