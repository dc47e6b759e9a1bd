package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.EnclaveError;

/**
 * Why a ledger has stopped for good.
 *
 * @param zxid of the transaction that it refused, or of the data that it could not start from
 * @param error null if the ledger did not say so itself
 */
public record Halt(long zxid, @Nullable EnclaveError error, String cause) {
  static Halt of(long zxid, IOException why) {
    return new Halt(
        zxid,
        why instanceof Refusal refusal ? refusal.error() : null,
        String.valueOf(why.getMessage()));
  }

  @Override
  public String toString() {
    return "the ledger has halted at zxid 0x%x: %s".formatted(zxid, cause);
  }
}
