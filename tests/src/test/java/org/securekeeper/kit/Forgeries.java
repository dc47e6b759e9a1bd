package org.securekeeper.kit;

import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.messages.SignedBundle;

/** Owner's states that no rule would give, for bundles that an enclave must refuse. */
public final class Forgeries {
  private Forgeries() {}

  public static OwnerState withSerial(OwnerState state, long serial) {
    Replicas replicas =
        new Replicas(serial, state.replicas().generation(), state.replicas().byAddress());
    return new OwnerState(
        state.charter(), state.serverCa(), state.keys(), state.clients(), replicas);
  }

  public static OwnerState withOwners(OwnerState state, byte[] owners) {
    Charter was = state.charter();
    Charter charter =
        new Charter(
            owners,
            was.insecurePlatform(),
            was.clientCas(),
            was.measurements(),
            was.settings(),
            was.policy());
    return new OwnerState(
        charter, state.serverCa(), state.keys(), state.clients(), state.replicas());
  }

  /** A delivery with the manifest and signatures of one bundle, and the secrets of another. */
  public static byte[] withSecretsOf(SignedBundle signed, SignedBundle planted) {
    return new SignedBundle(
            signed.manifest(), signed.signatures(), planted.senderKey(), planted.encryptedSecrets())
        .encode();
  }
}
