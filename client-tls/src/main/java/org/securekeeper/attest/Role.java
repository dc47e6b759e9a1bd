package org.securekeeper.attest;

/** The kind of enclave that makes a claim. */
public enum Role {
  /** Ends client TLS and encrypts names and payloads. */
  ENTRY(1),
  /** Appends the number to sequential names. */
  COUNTER(2);

  private final int code;

  Role(int code) {
    this.code = code;
  }

  /** Returns the byte that stands for this role in {@link Claims}. */
  public int code() {
    return code;
  }
}
