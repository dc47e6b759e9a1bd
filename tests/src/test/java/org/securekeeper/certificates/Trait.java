package org.securekeeper.certificates;

import java.util.function.Consumer;
import org.securekeeper.protocol.EnclaveError;

/**
 * One way in which a client or a trust file differs from the ordinary, and what that alone leads
 * to.
 *
 * @param cause why SecureKeeper refuses; null if it does not, or if it depends on chance
 * @param listedAs words of the row in docs/compatibility.md, if the two servers differ, be it only
 *     beside another trait
 */
public record Trait(
    String name, Outcome outcome, EnclaveError cause, String listedAs, Consumer<Plan> shape) {
  enum Outcome {
    BOTH_ACCEPT,
    BOTH_REFUSE,
    ONLY_STOCK_ACCEPTS,
    ONLY_STOCK_REFUSES,
    BY_CHANCE
  }

  static Trait accepted(String name, Consumer<Plan> shape) {
    return new Trait(name, Outcome.BOTH_ACCEPT, null, null, shape);
  }

  static Trait refused(String name, EnclaveError cause, Consumer<Plan> shape) {
    return new Trait(name, Outcome.BOTH_REFUSE, cause, null, shape);
  }

  static Trait stricter(String name, EnclaveError cause, String listedAs, Consumer<Plan> shape) {
    return new Trait(name, Outcome.ONLY_STOCK_ACCEPTS, cause, listedAs, shape);
  }

  static Trait looser(String name, String listedAs, Consumer<Plan> shape) {
    return new Trait(name, Outcome.ONLY_STOCK_REFUSES, null, listedAs, shape);
  }

  static Trait random(String name, Consumer<Plan> shape) {
    return new Trait(name, Outcome.BY_CHANCE, null, null, shape);
  }

  @Override
  public String toString() {
    return name;
  }
}
