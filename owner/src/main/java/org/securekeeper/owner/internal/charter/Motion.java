package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * A sound proposal on the charter in force, and how it stands.
 *
 * @param approvals without those that have been taken back
 * @param withdrawnBy the member who has withdrawn it; empty if nobody has
 */
public record Motion(CharterChain parent, Proposal proposal, Votes approvals, String withdrawnBy) {
  /** Refuses one that is edited, outdated or unsound. */
  static Motion read(CharterChain parent, Path folder) throws IOException {
    Proposal proposal = Proposal.read(folder);
    parent.tryOut(proposal).requireSound(true);
    Votes withdrawals = Votes.count(folder, proposal, Votes.Word.WITHDRAWAL, parent.council());
    Votes approvals = Votes.count(folder, proposal, Votes.Word.APPROVAL, parent.council());
    if (proposal.kind() != Proposal.Kind.PROPOSAL) {
      throw new BadInputException(
          "%s is left over from a command that did not finish. Delete it.".formatted(folder));
    }
    String withdrawnBy =
        withdrawals.times().keySet().stream()
            .filter(member -> canWithdraw(member, proposal))
            .findFirst()
            .orElse("");
    return new Motion(parent, proposal, approvals.without(withdrawals), withdrawnBy);
  }

  private static boolean canWithdraw(String member, Proposal proposal) {
    return proposal.proposer().isEmpty() || proposal.proposer().equals(member);
  }

  public boolean canBeWithdrawnBy(String member) {
    return canWithdraw(member, proposal);
  }

  public String id() {
    return proposal.id();
  }

  public boolean isWithdrawn() {
    return !withdrawnBy.isEmpty();
  }

  public boolean hasPassed() {
    return !isWithdrawn() && approvals.times().size() >= parent.council().threshold();
  }

  /** Who has approved, how many are missing, and what does not count. */
  public String tally() {
    return approvals.shortfall(parent.council());
  }

  public Motion approvedBy(Signed.Signer member) throws IOException, GeneralSecurityException {
    requireStanding();
    Votes.Word.APPROVAL.write(folder(), proposal, member);
    Files.deleteIfExists(Votes.Word.WITHDRAWAL.fileIn(folder(), member.name()));
    return read(parent, folder());
  }

  /**
   * Its proposer withdraws it, and so does any member if it has none. Others take back their own
   * approval. No file goes, since another copy of the folder may have applied it by now.
   */
  public Motion withdrawnBy(Signed.Signer member) throws IOException, GeneralSecurityException {
    requireStanding();
    if (!canBeWithdrawnBy(member.name()) && !approvals.times().containsKey(member.name())) {
      throw new BadInputException(
          "Only %s can withdraw proposal %s, and %s has no approval to take back."
              .formatted(proposal.proposer(), id(), member.name()));
    }
    Votes.Word.WITHDRAWAL.write(folder(), proposal, member);
    return read(parent, folder());
  }

  /** The chain with it in force. It writes nothing. */
  public CharterChain applied() throws IOException {
    requireStanding();
    if (!hasPassed()) {
      throw new BadInputException("Proposal %s has not passed. %s".formatted(id(), tally()));
    }
    return parent.followedBy(proposal);
  }

  private void requireStanding() throws BadInputException {
    if (isWithdrawn()) {
      throw new BadInputException("%s has withdrawn proposal %s.".formatted(withdrawnBy, id()));
    }
  }

  private Path folder() {
    return Proposal.folderOf(parent.owner(), id());
  }
}
