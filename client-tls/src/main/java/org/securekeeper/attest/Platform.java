package org.securekeeper.attest;

/** What an enclave runs on. Only {@link #HW} protects it from its host. */
public enum Platform {
  /** Intel SGX hardware. Its evidence is a signed quote. */
  HW,
  /** The SGX SDK's simulation. Anyone can write its evidence. */
  SIM,
  /** A plain shared object. Anyone can write its evidence. */
  VIRTUAL
}
