package org.securekeeper.policy;

import java.util.Locale;

/** The rights, with the bits that enclaves/common/policy/policy.h gives them. */
public enum Right {
  SEE(1),
  READ(2),
  CREATE(4),
  WRITE(8),
  DELETE(16),
  ADMIN(32),
  ALL(63);

  public final int bits;

  Right(int bits) {
    this.bits = bits;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
