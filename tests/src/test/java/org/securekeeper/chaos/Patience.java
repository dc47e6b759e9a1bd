package org.securekeeper.chaos;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.securekeeper.kit.Product;

/** Waits longer and asks less often than other tests, since a long trial shares its machine. */
final class Patience {
  private Patience() {}

  static ConditionFactory await() {
    return Product.await().atMost(Duration.ofMinutes(4)).pollInterval(Duration.ofMillis(200));
  }
}
