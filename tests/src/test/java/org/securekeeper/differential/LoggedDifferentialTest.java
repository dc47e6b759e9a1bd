package org.securekeeper.differential;

/** The same where every path is kept and logged, so that each read goes with a write. */
class LoggedDifferentialTest extends VerifiedDifferentialTest {
  @Override
  String policy() {
    return "/** all: anyone\nkeep /**\nlog /**\n";
  }
}
