package org.securekeeper.differential;

/**
 * The same for a verified deployment, whose ledger must never halt on what clients send. It plays a
 * fifth of the episodes, unless VERIFIED_EPISODES gives their number.
 */
class VerifiedDifferentialTest extends DifferentialTest {
  @Override
  int episodes() {
    String wanted = System.getenv("VERIFIED_EPISODES");
    return wanted == null ? super.episodes() / 5 : Integer.parseInt(wanted);
  }

  @Override
  boolean isVerified() {
    return true;
  }
}
