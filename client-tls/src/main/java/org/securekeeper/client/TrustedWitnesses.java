package org.securekeeper.client;

import java.io.IOException;
import java.nio.file.Path;
import org.securekeeper.client.internal.receipt.WitnessPolicy;

/**
 * The witnesses whose signatures make a receipt valid, from the owner's {@code witnesses.txt}.
 *
 * <p>The file holds no secret. But whoever can change it can forge receipts, so take it from the
 * owner, and never from a replica or from whoever shows the receipt. Threads may share an instance.
 */
public final class TrustedWitnesses {
  final WitnessPolicy policy;

  private TrustedWitnesses(WitnessPolicy policy) {
    this.policy = policy;
  }

  /**
   * Reads a file of at most 1 MiB.
   *
   * @throws IOException also if it is malformed, needs no signature, or would count one key twice
   */
  public static TrustedWitnesses load(Path file) throws IOException {
    return new TrustedWitnesses(WitnessPolicy.load(file));
  }

  /** As {@link #load}, from the file's text. */
  public static TrustedWitnesses parse(String text) throws IOException {
    return new TrustedWitnesses(WitnessPolicy.parse(text));
  }
}
