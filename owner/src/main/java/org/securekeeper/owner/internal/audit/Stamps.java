package org.securekeeper.owner.internal.audit;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.internal.receipt.Cosigned;
import org.securekeeper.client.internal.receipt.WitnessPolicy;
import org.securekeeper.history.internal.archive.Stamp;

/** Checks the stamps of one era against the owner's own list of witnesses. */
record Stamps(WitnessPolicy witnesses, String origin) {
  /** Null unless a majority of one set have signed it, for this era and for its size. */
  @Nullable Cosigned open(Stamp stamp) {
    try {
      Cosigned signed = witnesses.open(stamp.note());
      return signed.origin().equals(origin) && signed.size() == stamp.size() ? signed : null;
    } catch (GeneralSecurityException forged) {
      return null;
    }
  }

  /** The same, if it also has that root. */
  @Nullable Cosigned open(Stamp stamp, byte[] root) {
    Cosigned signed = open(stamp);
    return signed != null && Arrays.equals(signed.root(), root) ? signed : null;
  }
}
