package org.securekeeper.bench;

import java.util.List;

/** The servers that are compared. */
enum Variant {
  PLAIN("plaintext"),
  JDK("TLS, JDK"),
  OPENSSL("TLS, OpenSSL"),
  SECUREKEEPER("SecureKeeper"),
  SHARED("SecureKeeper, shared enclaves"),
  DELAYED("SecureKeeper + 4 µs (model of hardware)"),
  SIM("SecureKeeper, SIM"),
  ELSEWHERE("elsewhere"),
  POLICY("SecureKeeper, 1,000 rules"),
  LONG_PATH("SecureKeeper, shortPath=false"),
  VERIFIED("verified"),
  VERIFIED_DISK("verified, witness on disk"),
  WITHOUT_ARCHIVE("verified, a build without the archive"),
  MARKED("verified, every path kept and logged"),
  TENANT("one tenant"),
  TENANTS("256 tenants"),
  VERIFIED_TENANT("one verified tenant");

  final String label;

  Variant(String label) {
    this.label = label;
  }

  boolean isStock() {
    return this == PLAIN || this == JDK || this == OPENSSL;
  }

  boolean isVerified() {
    return List.of(VERIFIED, VERIFIED_DISK, WITHOUT_ARCHIVE, MARKED, VERIFIED_TENANT)
        .contains(this);
  }

  boolean hasTenants() {
    return this == TENANT || this == TENANTS || this == VERIFIED_TENANT;
  }

  /** Its ratios are to the better of these. */
  List<Variant> rivals() {
    return switch (this) {
      case TENANT -> List.of(SECUREKEEPER);
      case TENANTS -> List.of(TENANT);
      case VERIFIED_TENANT -> List.of(VERIFIED);
      default -> isVerified() ? List.of(SECUREKEEPER) : List.of(JDK, OPENSSL);
    };
  }
}
