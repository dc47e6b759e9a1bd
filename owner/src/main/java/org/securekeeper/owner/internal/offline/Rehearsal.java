package org.securekeeper.owner.internal.offline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/** Tries the owner's keys as provisioning would use them, and sends nothing. */
public final class Rehearsal {
  private Rehearsal() {}

  /** Refuses secrets that could not give a new replica its keys and a certificate. */
  public static void ofKeys(OwnerState state, Secrets secrets, Instant now)
      throws IOException, GeneralSecurityException {
    byte[] owners = state.charter().owners();
    byte[] message = "SecureKeeper v1 rehearsal".getBytes(UTF_8);
    byte[] signature = Crypto.sign(Pem.privateKey(secrets.signingKey()), message);
    if (!P256.verifies(Crypto.keyOf(owners), message, signature)) {
      throw new DamagedFileException("The secrets are those of another deployment.");
    }
    Authority ca = state.serverCa().open(state.deployment(), secrets);
    X509Certificate trial =
        ca.certifyEnclave(Crypto.newP256().getPublic(), List.of(), new byte[0], now, Duration.ZERO);
    if (!Certificates.hasCertified(ca.certificate(), trial)) {
      throw new DamagedFileException("The secrets lack the key of the server CA.");
    }
  }
}
