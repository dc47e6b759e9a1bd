package org.securekeeper.owner.internal.provisioning;

import java.security.GeneralSecurityException;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.MacPurpose;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.messages.Request;

/**
 * An intent of the owner's, with the MAC that a ledger checks and the signature that a host does.
 */
record SignedIntent(byte[] intent, byte[] signature) {
  /** {@code head} is the intent without its MAC. */
  static SignedIntent of(byte[] head, OwnerState state, Secrets secrets)
      throws GeneralSecurityException {
    byte[] era = state.era().checkpoint().head();
    byte[] key = new StorageKeys(secrets, state.deployment()).history(era);
    byte[] intent =
        new WireWriter().bytes(head).bytes(Crypto.chain(key, head, MacPurpose.INTENT)).toBytes();
    return new SignedIntent(
        intent,
        Crypto.sign(Pem.privateKey(secrets.signingKey()), Request.RaiseFloor.signed(era, intent)));
  }
}
