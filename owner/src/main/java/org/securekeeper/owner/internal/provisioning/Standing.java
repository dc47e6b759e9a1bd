package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.Deposit;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * Finds out whether the owner's folder is an outdated copy. A deposit is proof, and stops the whole
 * folder. A manifest is only a host's word, and stops only that replica: otherwise one host could
 * keep a revocation from all the others.
 */
record Standing(StateStore store, Secrets secrets) {
  /** Asks every known replica, since the ones about to be provisioned may have lost their files. */
  void survey() throws IOException {
    store.state().requireNotBehind();
    for (Sighting seen :
        Sighting.ofAll(store.state().replicas().addresses(), store.state().deployment()).values()) {
      heed(seen.deposit());
    }
  }

  /** Lets a bundle go to this replica only if nothing in it would be undone. */
  void requireCurrent(Sighting seen) throws IOException {
    heed(seen.deposit());
    if (isAhead(seen.manifest())) {
      throw new RefusedException(
          "it says that it has bundle %d, from a newer copy of the owner's folder, so this folder is behind. Use that copy, or run 'securekeeper catch-up'"
              .formatted(seen.manifest().serial()));
    }
  }

  private void heed(byte[] deposit) throws IOException {
    if (stateIn(deposit).filter(store.state()::isBehind).isPresent()) {
      store.save(store.state().behind(deposit));
    }
    store.state().requireNotBehind();
  }

  Optional<OwnerState> stateIn(byte[] deposit) throws IOException {
    return Deposit.open(deposit, keys());
  }

  byte[] deposit() throws IOException, GeneralSecurityException {
    return Deposit.of(store.state(), keys());
  }

  private StorageKeys keys() {
    return new StorageKeys(secrets, store.state().deployment());
  }

  /** Whether the manifest is this deployment's, and has something that this folder lacks. */
  boolean isAhead(Manifest manifest) {
    OwnerState state = store.state();
    Set<String> revoked =
        state.clients().revokedKeys().stream()
            .map(HexFormat.of()::formatHex)
            .collect(Collectors.toSet());
    return manifest.ownership().deployment().equals(state.ownership(1).deployment())
        && (manifest.serial() > state.replicas().serial()
            || manifest.ownership().keySet() > state.keys().keySet()
            || manifest.newestKey() > state.keys().newestKey()
            || manifest.writeKey() > state.keys().writeKey()
            || !revoked.containsAll(manifest.revokedKeys()));
  }
}
