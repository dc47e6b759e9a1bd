package org.securekeeper.attest;

import java.time.Instant;
import org.securekeeper.attest.AttestationException.Reason;

/** The time in which a piece of collateral may be used, with both ends. */
record Validity(Instant issued, Instant nextUpdate) {
  void check(Instant now, String subject) throws AttestationException {
    if (now.isBefore(issued)) {
      throw new AttestationException(
          Reason.COLLATERAL_DATE, subject + " is not valid until " + issued + "; it is now " + now);
    }
    if (now.isAfter(nextUpdate)) {
      throw new AttestationException(
          Reason.COLLATERAL_DATE, subject + " expired at " + nextUpdate + "; get fresh collateral");
    }
  }
}
