package org.securekeeper.bench;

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
  LONG_PATH("SecureKeeper, shortPath=false");

  final String label;

  Variant(String label) {
    this.label = label;
  }

  boolean isStock() {
    return this == PLAIN || this == JDK || this == OPENSSL;
  }
}
