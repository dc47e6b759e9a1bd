package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Instant;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.policy.Policy;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.Sha256;

/** What the owner records of a replica that has a bundle of the present state. */
final class Confirmation {
  private Confirmation() {}

  /** {@code sent} is when that bundle was made. */
  static Replicas.Replica of(
      OwnerState state, Replicas.Replica replica, Manifest manifest, Instant sent)
      throws IOException {
    return new Replicas.Replica(
        replica.names(),
        manifest.serial(),
        Sha256.of(manifest.fields()),
        state.replicas().generation(),
        state.keys().newestKey(),
        renewalTime(state.charter(), sent));
  }

  /**
   * Halfway through the certificate's life, or when an embargo ends, which takes a later bundle.
   */
  private static long renewalTime(Charter charter, Instant now) throws IOException {
    long halfway = now.plus(charter.certificateLifetime().dividedBy(2)).getEpochSecond();
    return charter.policy() == null
        ? halfway
        : Math.min(halfway, Policy.parse(charter.policy()).nextChange(now));
  }
}
