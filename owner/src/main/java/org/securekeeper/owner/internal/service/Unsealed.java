package org.securekeeper.owner.internal.service;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.securekeeper.owner.Secrets;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * The secrets between one unsealing and the next sealing. They are wiped only once no thread uses
 * them, or a bundle could be made with keys of zeros.
 */
final class Unsealed {
  private final Secrets secrets;
  private int users;
  private boolean sealed;

  Unsealed(Secrets secrets) {
    this.secrets = secrets;
  }

  /** For a thread that has {@linkplain #enter entered}. */
  Secrets secrets() {
    return secrets;
  }

  synchronized void enter() {
    users++;
  }

  synchronized void leave() {
    users--;
    wipeIfDone();
  }

  synchronized void seal() {
    sealed = true;
    wipeIfDone();
  }

  /** Stops work that is under way. */
  synchronized void requireNotSealed() throws RefusedException {
    if (sealed) {
      throw new RefusedException("The key service has been sealed meanwhile.");
    }
  }

  private void wipeIfDone() {
    if (sealed && users == 0) {
      Stream.of(secrets.root(), secrets.signingKey(), secrets.serverCaKey(), secrets.clientCaKey())
          .filter(Objects::nonNull)
          .forEach(key -> Arrays.fill(key, (byte) 0));
    }
  }
}
