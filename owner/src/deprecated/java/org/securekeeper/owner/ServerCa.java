package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;

/** Replaces the CA that certifies enclaves. */
@Deprecated
public final class ServerCa {
  private ServerCa() {}

  public static void replace(State state, Secrets secrets)
      throws IOException, GeneralSecurityException {
    var later = org.securekeeper.owner.internal.state.ServerCa.later(state.deployment(), secrets);
    state.serverCa = later.certificate();
    state.laterServerCaKey = later.wrappedKey();
  }
}
