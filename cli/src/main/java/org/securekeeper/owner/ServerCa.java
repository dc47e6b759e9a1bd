package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Cipher;
import org.securekeeper.jni.Images;

/** The CA that certifies enclaves. The secrets hold the first; the state holds any that follows. */
public final class ServerCa {
  private static final String PURPOSE = "SecureKeeper v1 server CA";

  private ServerCa() {}

  static Authority of(State state, Secrets secrets) throws GeneralSecurityException {
    byte[] key =
        state.laterServerCaKey.length == 0
            ? secrets.serverCaKey()
            : Crypto.cipherOnce(
                Cipher.DECRYPT_MODE, wrappingKey(state, secrets), PURPOSE, state.laterServerCaKey);
    return new Authority(Pem.certificate(state.serverCa), Pem.privateKey(key));
  }

  /** So that clients can stop trusting the TLS keys that an insecure platform has seen. */
  public static void replace(State state, Secrets secrets)
      throws IOException, GeneralSecurityException {
    Authority later = Authority.create(Authority.Kind.SERVER, state.deployment());
    state.serverCa = later.certificate().getEncoded();
    state.laterServerCaKey =
        Crypto.cipherOnce(
            Cipher.ENCRYPT_MODE, wrappingKey(state, secrets), PURPOSE, later.key().getEncoded());
  }

  private static byte[] wrappingKey(State state, Secrets secrets) {
    return secrets.derive(
        state.deployment(),
        "server CA " + HexFormat.of().formatHex(Images.sha256(state.serverCa)),
        32);
  }
}
