package org.securekeeper.owner.internal;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;

/** A new owner on an insecure platform, whose state is kept in memory. */
public final class MemoryOwner implements StateStore {
  /** The one measurement that is approved at first. */
  public static final String APPROVED = "aa".repeat(32);

  public final Secrets secrets;
  private OwnerState state;

  public MemoryOwner(Path folder) throws Exception {
    OwnerFolder.create(folder, options(null));
    try (OwnerFolder made = OwnerFolder.open(folder)) {
      state = made.state();
      secrets = made.secrets(null);
    }
  }

  /** A copy of the other's folder as it is now. */
  public MemoryOwner(MemoryOwner other) {
    state = other.state;
    secrets = other.secrets;
  }

  public static OwnerFolder.Options options(String passphrase) {
    return new OwnerFolder.Options(passphrase, true, Set.of(APPROVED), List.of(), null);
  }

  /** A certificate for a new key, which the state has not heard of. */
  public X509Certificate certify(String name) throws Exception {
    return Authority.of(state.charter().clientCas().get(0), secrets.clientCaKey())
        .certifyClient(Identity.of(name), Crypto.newP256().getPublic(), Duration.ofDays(1));
  }

  @Override
  public OwnerState state() {
    return state;
  }

  @Override
  public void save(OwnerState next) {
    state = next;
  }
}
