package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Checks a client CA that the owner brings. */
@Deprecated
public final class ClientCas {
  private ClientCas() {}

  public static void requireUsable(X509Certificate ca) throws IOException {
    String name = Certificates.name(ca);
    if (ca.getBasicConstraints() < 0) {
      throw new BadInputException(name + " is not the certificate of a CA.");
    }
    if (Certificates.expiry(ca).isBefore(Instant.now())) {
      throw new BadInputException("The CA " + name + " has expired.");
    }
    Certificates.requireSupported(ca.getPublicKey(), "The CA " + name);
  }

  public static boolean mayCertifyHosts(X509Certificate ca) throws GeneralSecurityException {
    return org.securekeeper.owner.internal.crypto.ClientCas.mayCertifyHosts(ca);
  }

  public static boolean isKeyOf(X509Certificate ca, PrivateKey key) throws IOException {
    return org.securekeeper.owner.internal.crypto.ClientCas.isKeyOf(ca, key);
  }
}
