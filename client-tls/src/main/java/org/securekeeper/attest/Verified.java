package org.securekeeper.attest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What accepted evidence showed.
 *
 * @param platform what the enclave runs on
 * @param measurement its MRENCLAVE in lower-case hex
 * @param debug its report's debug flag; false on {@link Platform#VIRTUAL}, which has no report
 * @param tcb the platform's status, or null unless it is {@link Platform#HW}
 * @param advisories Intel's ids of the advisories behind that status
 */
public record Verified(
    Platform platform,
    String measurement,
    boolean debug,
    @Nullable TcbStatus tcb,
    List<String> advisories) {
  /** Copies the list. */
  public Verified {
    advisories = List.copyOf(advisories);
  }
}
