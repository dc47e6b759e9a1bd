package org.securekeeper.host.internal.enclave;

/** A bound on the clients of a pool, beside that of its enclaves. Any thread may use it. */
public interface Places {
  Places ANY = new Places() {};

  default void take() throws NoEnclaveException {}

  default void giveBack() {}

  /** How many there are in all. */
  default int count() {
    return Integer.MAX_VALUE;
  }
}
