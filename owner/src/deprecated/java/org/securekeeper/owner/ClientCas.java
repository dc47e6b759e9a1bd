package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;

/** Checks a client CA that the owner brings. */
@Deprecated
public final class ClientCas {
  private ClientCas() {}

  public static void requireUsable(X509Certificate ca) throws IOException {
    org.securekeeper.owner.internal.crypto.ClientCas.requireUsable(ca);
  }

  public static boolean mayCertifyHosts(X509Certificate ca) throws GeneralSecurityException {
    return org.securekeeper.owner.internal.crypto.ClientCas.mayCertifyHosts(ca);
  }

  public static boolean isKeyOf(X509Certificate ca, PrivateKey key) throws IOException {
    return org.securekeeper.owner.internal.crypto.ClientCas.isKeyOf(ca, key);
  }
}
