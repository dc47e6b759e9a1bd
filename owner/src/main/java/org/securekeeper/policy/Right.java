package org.securekeeper.policy;

import java.util.Locale;
import org.securekeeper.protocol.internal.RightBits;

/** What a rule of a policy can allow, each with its bits in the enclave's table. */
public enum Right {
  SEE(RightBits.SEE),
  READ(RightBits.READ),
  CREATE(RightBits.CREATE),
  WRITE(RightBits.WRITE),
  DELETE(RightBits.DELETE),
  ADMIN(RightBits.ADMIN),
  ALL(SEE.bits | READ.bits | CREATE.bits | WRITE.bits | DELETE.bits | ADMIN.bits);

  public final int bits;

  Right(int bits) {
    this.bits = bits;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
