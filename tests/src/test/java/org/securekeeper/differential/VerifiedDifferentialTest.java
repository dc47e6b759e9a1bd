package org.securekeeper.differential;

/** The same for a verified deployment, whose ledger must never halt on what clients send. */
class VerifiedDifferentialTest extends DifferentialTest {
  @Override
  boolean isVerified() {
    return true;
  }
}
