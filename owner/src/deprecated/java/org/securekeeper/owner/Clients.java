package org.securekeeper.owner;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;

/** Issues and revokes the certificates of clients. */
@Deprecated
public final class Clients {
  private Clients() {}

  public static void add(
      OwnerFolder owner, Secrets secrets, String name, Duration lifetime, Path out)
      throws IOException, GeneralSecurityException {
    org.securekeeper.owner.internal.folder.ClientFolder.issue(
        owner.store, secrets, name, lifetime, out);
  }

  public static void revoke(State state, String name) throws IOException {
    state.become(state.target().revoking(name));
  }

  public static void revoke(State state, X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    state.become(state.target().revoking(certificate));
  }
}
