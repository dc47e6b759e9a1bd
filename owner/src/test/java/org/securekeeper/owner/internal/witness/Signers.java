package org.securekeeper.owner.internal.witness;

import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import org.securekeeper.client.internal.receipt.WitnessPolicy;
import org.securekeeper.history.internal.archive.Stamp;

/** One witness, which signs whatever a test asks. */
public final class Signers {
  private static final NoteKey KEY = NoteKey.ofWitness("w.example:2281", new byte[32], 1);

  private Signers() {}

  public static WitnessPolicy policy() throws IOException {
    return WitnessPolicy.parse("witness w " + KEY + "\nquorum w\n");
  }

  public static Stamp stamp(String origin, long size, Instant time) {
    String text =
        origin + "\n" + size + "\n" + Base64.getEncoder().encodeToString(new byte[32]) + "\n";
    return new Stamp(size, text + "\n" + KEY.cosign(text, time.getEpochSecond()));
  }
}
