package org.securekeeper.owner.internal.witness;

import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.Codes;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * All that a witness must never lose.
 *
 * @param demanded the lowest floor that it accepts. It is never below that of a tip that it has
 *     had.
 */
record WitnessState(Membership membership, WitnessStatus.State state, long demanded, Tip tip) {
  WitnessState {
    demanded = Math.max(demanded, tip.checkpoint().floor());
  }

  WitnessState with(Tip next) {
    return new WitnessState(membership, state, demanded, next);
  }

  WitnessState with(WitnessStatus.State next) {
    return new WitnessState(membership, next, demanded, tip);
  }

  WitnessState demanding(long floor) {
    return new WitnessState(membership, state, Math.max(demanded, floor), tip);
  }

  WitnessStatus status() {
    return new WitnessStatus(
        state,
        membership.era(),
        membership.term(),
        demanded,
        tip.checkpoint(),
        tip.frontier().root());
  }

  byte[] encode() {
    return tip.writeTo(membership.writeTo(new WireWriter()).u32(Codes.of(state)).u64(demanded))
        .toBytes();
  }

  static WitnessState read(WireReader in) throws MalformedMessageException {
    return new WitnessState(
        Membership.read(in), Codes.read(in, WitnessStatus.State.class), in.u64(), Tip.read(in));
  }
}
