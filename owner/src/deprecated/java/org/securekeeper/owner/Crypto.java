package org.securekeeper.owner;

import java.security.GeneralSecurityException;
import java.security.KeyPair;

/** Makes random bytes and keys. */
@Deprecated
public final class Crypto {
  private Crypto() {}

  public static byte[] random(int size) {
    return org.securekeeper.owner.internal.crypto.Crypto.random(size);
  }

  public static KeyPair newP256() throws GeneralSecurityException {
    return org.securekeeper.owner.internal.crypto.Crypto.newP256();
  }
}
