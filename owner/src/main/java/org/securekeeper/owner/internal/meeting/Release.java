package org.securekeeper.owner.internal.meeting;

import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Seen;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** A share that its member hands over, with how far that member has seen the folder come. */
public record Release(Custody.Share share, Seen seen) {
  /** Checks it against the receiver's own copy of the folder. */
  public Custody.Share acceptedBy(Governance receiver) throws RefusedException {
    receiver.requireAll(seen, share.member());
    if (!receiver.custody().fits(share)) {
      throw new RefusedException(
          "The share of %s is wrong: it is not the one that secrets.json has for charter %d."
              .formatted(share.member(), receiver.chain().number()));
    }
    return share;
  }
}
