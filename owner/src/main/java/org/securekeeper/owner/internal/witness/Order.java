package org.securekeeper.owner.internal.witness;

import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What the owner tells one witness. A witness may hear any order again, or late, without harm. Each
 * is answered with a {@link Report}.
 */
sealed interface Order {
  /** Changes nothing, and asks whether the witness's history contains {@code checkpoint}. */
  record Ask(Checkpoint checkpoint) implements Order {}

  /** Anchor nothing more in {@code term}. */
  record Retire(long term) implements Order {}

  /** Anchor no checkpoint below {@code floor}. */
  record Demand(long floor) implements Order {}

  /** Go on from {@code state}, if that is of a later term. */
  record Enter(WitnessState state) implements Order {}

  /**
   * What a witness has after an order.
   *
   * @param contains the answer to an {@link Ask}. It is false too if the witness does not remember.
   */
  record Report(WitnessStatus status, Tip tip, boolean contains) {
    byte[] encode() {
      return tip.writeTo(new WireWriter().bytes(status.encode())).u32(contains ? 1 : 0).toBytes();
    }

    static Report read(WireReader in) throws MalformedMessageException {
      return new Report(WitnessStatus.read(in), Tip.read(in), in.u32() == 1);
    }
  }

  default byte[] encode() {
    WireWriter out = new WireWriter();
    if (this instanceof Ask ask) {
      out.u32(1).bytes(ask.checkpoint.encode());
    } else if (this instanceof Retire retire) {
      out.u32(2).u64(retire.term);
    } else if (this instanceof Demand demand) {
      out.u32(3).u64(demand.floor);
    } else {
      out.u32(4).bytes(((Enter) this).state.encode());
    }
    return out.toBytes();
  }

  static Order read(WireReader in) throws MalformedMessageException {
    return switch (in.u32()) {
      case 1 -> new Ask(Checkpoint.read(in));
      case 2 -> new Retire(in.u64());
      case 3 -> new Demand(in.u64());
      case 4 -> new Enter(WitnessState.read(in));
      default -> throw new MalformedMessageException("the order needs a newer release");
    };
  }
}
