package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import org.securekeeper.owner.internal.charter.Clauses;
import org.securekeeper.owner.internal.charter.CouncilClauses;
import org.securekeeper.owner.internal.charter.Explanation;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.charter.Proposal;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** How commands put a change to the members, and tell how it stands. */
final class Motions {
  private Motions() {}

  /**
   * Returns once the charter says {@code next}.
   *
   * @param afterwards what is left to do once it has been applied; may be empty
   * @throws ProposedException if that needs more members than are present
   */
  static void propose(Meeting meeting, Clauses next, String afterwards)
      throws IOException, GeneralSecurityException {
    if (!meeting.store().chain().clauses().differencesTo(next).isEmpty()) {
      conclude(meeting, meeting.propose(next), afterwards);
    }
  }

  /** The same for a proposal that has been written. */
  static void conclude(Meeting meeting, Motion motion, String afterwards)
      throws IOException, GeneralSecurityException {
    describe(motion.proposal());
    if (!motion.hasPassed() || (motion.proposal().splitsSecrets() && !meeting.hasQuorum())) {
      advise(motion);
      if (!afterwards.isEmpty()) {
        System.out.println(afterwards);
      }
      throw new ProposedException();
    }
    apply(meeting, motion);
  }

  /** The same for other members or key services. */
  static void propose(Meeting meeting, Council next) throws IOException, GeneralSecurityException {
    Clauses now = meeting.store().chain().clauses();
    Clauses wanted = CouncilClauses.with(now, next);
    if (now.differencesTo(wanted).isEmpty()) {
      throw new BadInputException("The charter says that already.");
    }
    warnIfFragile(next);
    propose(meeting, wanted, "");
  }

  static void warnIfFragile(Council council) {
    if (council.threshold() == council.members().size()) {
      Warnings.print("with " + council + ", the loss of any one member's key loses the data.");
    } else if (council.threshold() == 1) {
      Warnings.print("with " + council + ", each member alone can read everything.");
    }
  }

  static void apply(Meeting meeting, Motion motion) throws IOException, GeneralSecurityException {
    meeting.apply(motion);
    System.out.printf(
        "Charter %d is in force, approved by %s.%n",
        meeting.store().chain().number(), String.join(", ", motion.approvals().times().keySet()));
    if (motion.proposal().splitsSecrets()) {
      System.out.println(
          "The folder now opens for "
              + meeting.council()
              + ". An older copy of it still opens for its own members. Only 'rekey --to-owner' ends that.");
    }
  }

  static void describe(Proposal proposal) throws IOException, GeneralSecurityException {
    System.out.printf("Proposal %s, to follow charter %d:%n", proposal.id(), proposal.number() - 1);
    printIndented(Explanation.of(proposal));
  }

  static void mentionRevocation(OwnerState state) {
    if (state.isShared()) {
      System.out.println(
          "Pass the folder's files on. 'status --as' fails for as long as a key service lacks this revocation.");
    }
  }

  static void printIndented(List<String> lines) {
    lines.forEach(line -> System.out.println("  " + Terminal.escaped(line)));
  }

  /** Says how it stands, and what comes next. */
  static void advise(Motion motion) {
    if (motion.isWithdrawn()) {
      System.out.println(motion.withdrawnBy() + " has withdrawn it.");
      return;
    }
    System.out.println(Terminal.escaped(motion.tally()));
    System.out.println(
        motion.hasPassed()
            ? "It has passed. 'securekeeper proposal apply %s' puts it in force, and so does a key service."
                .formatted(motion.id())
            : "Nothing has changed yet. Members run 'securekeeper proposal approve %s', and then 'proposal apply'."
                .formatted(motion.id()));
  }
}
