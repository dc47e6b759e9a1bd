package org.securekeeper.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.securekeeper.attest.AttestationException.Reason;

/** Assertions on refusals. */
final class Refusals {
  private Refusals() {}

  /** Asserts that {@code call} is refused for {@code reason}, in one line. */
  static AbstractThrowableAssert<?, ? extends Throwable> assertRefused(
      Reason reason, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            AttestationException.class,
            e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason))
        .hasMessageNotContaining("\n");
  }
}
