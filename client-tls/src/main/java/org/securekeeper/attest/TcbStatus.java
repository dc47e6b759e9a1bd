package org.securekeeper.attest;

import java.util.Arrays;

/** Intel's verdict on a platform's microcode, firmware and quoting software. */
public enum TcbStatus {
  /** Nothing is known against it. */
  UP_TO_DATE("UpToDate"),
  /** Patched, but the enclave itself must mitigate the listed advisories. */
  SW_HARDENING_NEEDED("SWHardeningNeeded"),
  /** Patched, but its settings leave the listed advisories open. */
  CONFIGURATION_NEEDED("ConfigurationNeeded"),
  /** Patched, but needs both other settings and mitigations in the enclave. */
  CONFIGURATION_AND_SW_HARDENING_NEEDED("ConfigurationAndSWHardeningNeeded"),
  /** Security updates are missing. */
  OUT_OF_DATE("OutOfDate"),
  /** Security updates are missing, and it needs other settings. */
  OUT_OF_DATE_CONFIGURATION_NEEDED("OutOfDateConfigurationNeeded"),
  /** Not to be trusted. No policy accepts it. */
  REVOKED("Revoked");

  private final String intelName;

  TcbStatus(String intelName) {
    this.intelName = intelName;
  }

  /**
   * Returns the status that Intel calls {@code intelName}.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static TcbStatus parse(String intelName) {
    for (TcbStatus status : values()) {
      if (status.intelName.equals(intelName)) {
        return status;
      }
    }
    throw new IllegalArgumentException(
        "unknown TCB status '" + intelName + "'; the statuses are " + Arrays.toString(values()));
  }

  /** Returns this platform status as lowered by that of its quoting enclave, by Intel's rule. */
  TcbStatus withQuotingEnclave(TcbStatus qe) {
    if (qe == UP_TO_DATE) {
      return this;
    }
    if (qe == REVOKED) {
      return REVOKED;
    }
    return switch (this) {
      case UP_TO_DATE, SW_HARDENING_NEEDED, OUT_OF_DATE -> OUT_OF_DATE;
      case CONFIGURATION_NEEDED,
          CONFIGURATION_AND_SW_HARDENING_NEEDED,
          OUT_OF_DATE_CONFIGURATION_NEEDED ->
          OUT_OF_DATE_CONFIGURATION_NEEDED;
      case REVOKED -> REVOKED;
    };
  }

  /** Returns Intel's name for this status. */
  @Override
  public String toString() {
    return intelName;
  }
}
