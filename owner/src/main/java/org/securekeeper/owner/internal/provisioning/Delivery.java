package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.provisioning.Attestation.Attested;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Issuers;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.SignedBundle;

/** Attests one replica's enclaves and, only if all pass, gives them a new bundle. */
public record Delivery(
    StateStore store,
    Secrets secrets,
    EvidenceVerifier verifier,
    Clock clock,
    Overrides overrides) {
  /** Gives the collateral where the owner's setting is empty. */
  public static final String COLLATERAL_VARIABLE = "SECUREKEEPER_COLLATERAL";

  /**
   * What was verified, and what the replica then confirmed.
   *
   * @param confirmed for the caller to record in the owner's state
   * @param expires when the new server certificate does
   * @param machine the one that the replica is pinned to; null if it could not name one
   */
  public record Receipt(
      PerKind<Verified> enclaves,
      Replicas.Replica confirmed,
      int writeKey,
      Instant expires,
      @Nullable String machine) {}

  /** With every check. */
  public Delivery(StateStore store, Secrets secrets, EvidenceVerifier verifier, Clock clock) {
    this(store, secrets, verifier, clock, Overrides.NONE);
  }

  /** With the verifier that the owner's charter describes. */
  public static Delivery of(StateStore store, Secrets secrets) {
    Charter charter = store.state().charter();
    String where = collateralOf(charter);
    CollateralSource collateral =
        where.isEmpty() ? CollateralSource.none() : CollateralSource.of(where);
    Clock clock = Clock.systemUTC();
    return new Delivery(
        store, secrets, new EvidenceVerifier(charter.trustPolicy(), collateral, clock), clock);
  }

  /** A file or URL, or empty. */
  public static String collateralOf(Charter charter) {
    String setting = charter.get(Setting.COLLATERAL);
    return setting.isEmpty()
        ? System.getenv().getOrDefault(COLLATERAL_VARIABLE, "").strip()
        : setting;
  }

  public Delivery with(Overrides waived) {
    return new Delivery(store, secrets, verifier, clock, waived);
  }

  Standing standing() {
    return new Standing(store, secrets);
  }

  /** {@code replica} is what the owner knows of the one at {@code address}. */
  public Receipt deliver(Address address, Replicas.Replica replica)
      throws IOException, GeneralSecurityException, AttestationException {
    try {
      return deliver(address, replica, true);
    } catch (DropRefusedException e) { // a server can run the enclaves of an earlier release
      return with(overrides.nowPinning(address.toString())).deliver(address, replica, false);
    }
  }

  /** The replica has refused a bundle that leaves out lapsed revocations. */
  private static final class DropRefusedException extends IOException {
    DropRefusedException(RefusedException cause) {
      super(cause);
    }
  }

  private Receipt deliver(Address address, Replicas.Replica replica, boolean mayDrop)
      throws IOException, GeneralSecurityException, AttestationException {
    try (Link link = new Link(address).forDeployment(store.state().deployment())) {
      Sighting seen = Sighting.over(link);
      standing().requireCurrent(address, seen);
      if (!overrides.ignoreClock()) {
        seen.requireClockNear(clock.instant());
      }
      Attestation attestation = new Attestation(link, verifier, store.state().deployment());
      PerKind<Attested> enclaves = attestation.enclaves();
      Optional<String> machine = attestation.machineOf(enclaves, seen.isOfRelease1());
      pin(address, machine);
      Instant now = clock.instant();
      Revocations revocations =
          mayDrop
              ? revocationsFor(link, seen.manifest(), now)
              : Revocations.all(store.state().clients());
      store.save(store.state().sending(now));
      OwnerState state = store.state();
      PerKind<SignedBundle> signed =
          bundles(enclaves, replica.namesAt(address), replica.manifestHash(), revocations, now);
      try {
        link.install(PerKind.from(kind -> signed.get(kind).encode()));
      } catch (RefusedException e) {
        throw revocations.dropsAnyOf(seen.manifest()) ? new DropRefusedException(e) : e;
      }

      var confirmed =
          Confirmation.of(state, replica, signed.get(EnclaveKind.ENTRY).manifest(), now);
      return new Receipt(
          PerKind.from(kind -> enclaves.get(kind).verified()),
          confirmed,
          state.keys().writeKey(),
          now.plus(state.charter().certificateLifetime()),
          machine.orElse(null));
    }
  }

  /**
   * Nothing lapses while another CA is trusted, since it may have certified a revoked key again.
   * Nor on a replica that does not tell its occupancy: its release is older than lapses too.
   */
  private Revocations revocationsFor(Link link, Manifest inForce, Instant now)
      throws IOException, GeneralSecurityException {
    Clients clients = store.state().clients();
    Revocations all = Revocations.all(clients);
    return !all.keys().isEmpty()
            && new Issuers(store.state(), secrets).areAllOwn()
            && link.occupancy().isKnown()
        ? Revocations.unlapsed(clients, inForce, now)
        : all;
  }

  private PerKind<SignedBundle> bundles(
      PerKind<Attested> enclaves,
      Set<String> names,
      byte[] previous,
      Revocations revocations,
      Instant now)
      throws IOException, GeneralSecurityException {
    Map<EnclaveKind, SignedBundle> bundles = new EnumMap<>(EnclaveKind.class);
    for (EnclaveKind kind : EnclaveKind.values()) {
      Attested enclave = enclaves.get(kind);
      Bundle bundle = new Bundle(store.state(), secrets, enclave.claims(), previous, now);
      bundles.put(
          kind,
          kind == EnclaveKind.ENTRY
              ? bundle
                  .withServer(store.state(), certify(enclave, names, now), revocations)
                  .sign()
                  .carrying(standing().deposit())
              : bundle.sign());
    }
    return PerKind.of(bundles);
  }

  /** Saves a new pin before any key leaves. */
  private void pin(Address address, Optional<String> machine) throws IOException {
    String pinned = store.state().journal().machines().get(address.toString());
    if (Objects.equals(pinned, machine.orElse(null))) {
      return;
    }
    if (pinned != null && !overrides.replaced().contains(address.toString())) {
      throw new RefusedException(
          "another machine answers there: %s, not %s. If you have replaced it yourself, run 'provision --replace %s'"
              .formatted(machine.orElse("one that does not name itself"), pinned, address));
    }
    store.save(store.state().pinning(address, machine.orElse(null)));
  }

  private byte[] certify(Attested entry, Set<String> names, Instant now)
      throws IOException, GeneralSecurityException {
    OwnerState state = store.state();
    byte[] evidence = RaTls.encode(entry.offer().evidence(), entry.claims().encode());
    PublicKey key = P256.decode(entry.claims().tlsKey());
    return state
        .serverCa()
        .open(state.deployment(), secrets)
        .certifyEnclave(key, names, evidence, now, state.charter().certificateLifetime())
        .getEncoded();
  }
}
