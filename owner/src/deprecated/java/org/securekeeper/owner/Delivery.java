package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Instant;
import java.util.Set;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** Attests one replica's enclaves, and gives them a new bundle. */
@Deprecated
public record Delivery(OwnerFolder owner, Secrets secrets, EvidenceVerifier verifier, Clock clock) {
  /** What was verified, and what the replica then confirmed. */
  public record Receipt(
      Verified entry, Verified counter, long serial, int writeKey, Instant expires) {
    Receipt(org.securekeeper.owner.internal.provisioning.Delivery.Receipt target) {
      this(
          target.enclaves().get(EnclaveKind.ENTRY),
          target.enclaves().get(EnclaveKind.COUNTER),
          target.confirmed().serial(),
          target.writeKey(),
          target.expires());
    }
  }

  public static Delivery of(OwnerFolder owner, Secrets secrets) {
    var target = org.securekeeper.owner.internal.provisioning.Delivery.of(owner.store, secrets);
    return new Delivery(owner, secrets, target.verifier(), target.clock());
  }

  public static TrustPolicy policy(State state) {
    return state.target().charter().trustPolicy();
  }

  public Receipt deliver(Address address, State.Replica replica)
      throws IOException, GeneralSecurityException, AttestationException {
    try {
      var receipt = target().deliver(address, replica.target());
      replica.become(receipt.confirmed());
      owner.save();
      return new Receipt(receipt);
    } catch (RefusedException e) {
      throw new Link.Refused(e);
    }
  }

  org.securekeeper.owner.internal.provisioning.Delivery target() {
    boolean chosenClock = !clock.equals(Clock.systemUTC()); // which no replica's would agree with
    return new org.securekeeper.owner.internal.provisioning.Delivery(
        owner.store, secrets, verifier, clock, new Overrides(chosenClock, Set.of()));
  }
}
