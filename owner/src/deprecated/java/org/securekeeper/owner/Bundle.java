package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import org.securekeeper.attest.Claims;
import org.securekeeper.host.Fields;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.protocol.internal.BundleField;

/** What the owner gives one enclave. */
@Deprecated
public final class Bundle {
  private final org.securekeeper.owner.internal.provisioning.Bundle target;
  private final State state;

  public Bundle(State state, Secrets secrets, Claims recipient, byte[] previous, Instant now) {
    this.state = state;
    target =
        new org.securekeeper.owner.internal.provisioning.Bundle(
            state.target(), secrets, recipient, previous, now);
  }

  public static byte[] offline(State state, Secrets secrets, int keySet) {
    return new KeyFields(state.target(), secrets).offline(keySet, Instant.EPOCH).toBytes();
  }

  public static byte[] forVerdicts(byte[] table, Instant now) {
    return KeyFields.ofNobody(now).add(BundleField.POLICY, table).toBytes();
  }

  public Bundle withServer(byte[] certificate) throws IOException {
    target.withServer(state.target(), certificate);
    return this;
  }

  public Fields manifest() {
    return new Fields(target.manifest().writer());
  }

  public byte[] deliver() throws GeneralSecurityException {
    return target.sign().encode();
  }
}
