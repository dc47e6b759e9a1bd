package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.Deposit;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.Edition;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * Finds out whether the owner's folder is an outdated copy. A deposit is proof, and stops the whole
 * folder. A manifest is only a host's word, and stops only that replica: otherwise one host could
 * keep a revocation from all the others. A shared folder is outdated only if it lacks a charter.
 */
record Standing(StateStore store, Secrets secrets) {
  /** Asks every known replica, since the ones about to be provisioned may have lost their files. */
  void survey() throws IOException {
    store.state().requireNotBehind();
    heedAll(Sighting.ofAll(store.state().replicas().addresses(), store.state().deployment()));
  }

  /** {@code sightings} are by address. */
  void heedAll(Map<String, Sighting> sightings) throws IOException {
    Decisions decisions = store.decisions().orElse(null);
    if (decisions == null) {
      for (Sighting seen : sightings.values()) {
        heed(seen.deposit());
      }
    } else {
      join(sightings, decisions);
    }
  }

  /**
   * Copies of a shared folder follow one charter, so this one takes over what another has done. If
   * that has left a replica with the very bundle that this one would send, the replica is up to
   * date.
   */
  private void join(Map<String, Sighting> sightings, Decisions decisions) throws IOException {
    OwnerState state = store.state();
    Map<String, OwnerState> deposited = new LinkedHashMap<>();
    for (var seen : sightings.entrySet()) {
      OwnerState theirs = stateIn(seen.getValue().deposit()).orElse(null);
      if (theirs != null) {
        state = decisions.joining(state, theirs, "the deposit of " + seen.getKey());
        deposited.put(seen.getKey(), theirs);
      }
    }
    for (var theirs : deposited.entrySet()) {
      state =
          adopting(
              state,
              theirs.getKey(),
              theirs.getValue(),
              Objects.requireNonNull(sightings.get(theirs.getKey())).manifest());
    }
    store.save(state);
  }

  /** The manifest is the host's word, as any confirmation of a bundle is. */
  private static OwnerState adopting(
      OwnerState state, String address, OwnerState deposited, Manifest manifest)
      throws IOException {
    Replicas.Replica known = state.replicas().byAddress().get(address);
    if (known == null
        || manifest.serial() != deposited.replicas().serial()
        || !Edition.of(deposited).equals(Edition.of(state))) {
      return state;
    }
    Instant sent =
        Instant.ofEpochSecond(
            Math.max(0, Math.min(manifest.time(), Instant.now().getEpochSecond())));
    return state.confirming(address, Confirmation.of(state, known, manifest, sent));
  }

  /** Lets a bundle go to this replica only if nothing in it would be undone. */
  void requireCurrent(Address address, Sighting seen) throws IOException {
    heedAll(Map.of(address.toString(), seen));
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
