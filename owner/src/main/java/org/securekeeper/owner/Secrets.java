package org.securekeeper.owner;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The owner's root secret, from which every storage key derives, and private keys in PKCS#8. They
 * never change after {@code init}.
 *
 * @param clientCaKey null if the owner's own CA issues the clients' certificates elsewhere
 */
public record Secrets(
    byte[] root, byte[] signingKey, byte[] serverCaKey, byte @Nullable [] clientCaKey) {
  /** Gives the passphrase. It is asked only if a file needs it. */
  public interface Passphrase {
    String get() throws IOException;
  }
}
