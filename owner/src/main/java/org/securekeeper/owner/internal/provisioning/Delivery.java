package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.policy.Policy;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.SignedBundle;

/** Attests one replica's enclaves and, only if all pass, gives them a new bundle. */
public record Delivery(StateStore store, Secrets secrets, EvidenceVerifier verifier, Clock clock) {
  /**
   * What was verified, and what the replica then confirmed.
   *
   * @param confirmed for the caller to record in the owner's state
   * @param expires when the new server certificate does
   */
  public record Receipt(
      PerKind<Verified> enclaves, Replicas.Replica confirmed, int writeKey, Instant expires) {}

  private record Attested(Claims claims, byte[] evidence, Verified verified) {}

  /** With the verifier that the owner's charter describes. */
  public static Delivery of(StateStore store, Secrets secrets) {
    Charter charter = store.state().charter();
    String where = charter.get(Setting.COLLATERAL);
    CollateralSource collateral =
        where.isEmpty() ? CollateralSource.none() : CollateralSource.of(where);
    Clock clock = Clock.systemUTC();
    return new Delivery(
        store, secrets, new EvidenceVerifier(charter.trustPolicy(), collateral, clock), clock);
  }

  /** {@code replica} is what the owner knows of the one at {@code address}. */
  public Receipt deliver(Address address, Replicas.Replica replica)
      throws IOException, GeneralSecurityException, AttestationException {
    try (Link link = new Link(address)) {
      PerKind<Attested> enclaves = attest(link);
      store.save(store.state().withNextSerial());
      OwnerState state = store.state();
      Instant now = clock.instant();
      Map<EnclaveKind, SignedBundle> bundles = new EnumMap<>(EnclaveKind.class);
      for (EnclaveKind kind : EnclaveKind.values()) {
        Attested enclave = enclaves.get(kind);
        Bundle bundle = new Bundle(state, secrets, enclave.claims(), replica.manifestHash(), now);
        if (kind == EnclaveKind.ENTRY) {
          bundle.withServer(state, certify(enclave, names(address, replica), now));
        }
        bundles.put(kind, bundle.sign());
      }
      PerKind<SignedBundle> signed = PerKind.of(bundles);
      link.install(PerKind.from(kind -> signed.get(kind).encode()));

      var confirmed =
          new Replicas.Replica(
              replica.names(),
              state.replicas().serial(),
              Sha256.of(signed.get(EnclaveKind.ENTRY).manifest().fields()),
              state.replicas().generation(),
              state.keys().newestKey(),
              renewalTime(state.charter(), now));
      return new Receipt(
          PerKind.from(kind -> enclaves.get(kind).verified()),
          confirmed,
          state.keys().writeKey(),
          now.plus(state.charter().certificateLifetime()));
    }
  }

  private PerKind<Attested> attest(Link link)
      throws IOException, AttestationException, GeneralSecurityException {
    byte[] nonce = Crypto.random(Format.CHALLENGE_NONCE_SIZE);
    PerKind<Offer> offers = link.challenge(store.state().deployment(), nonce);
    Map<EnclaveKind, Attested> attested = new EnumMap<>(EnclaveKind.class);
    for (EnclaveKind kind : EnclaveKind.values()) {
      attested.put(kind, attest(kind, nonce, offers.get(kind)));
    }
    return PerKind.of(attested);
  }

  private Attested attest(EnclaveKind kind, byte[] nonce, Offer offer)
      throws AttestationException, GeneralSecurityException {
    Verified verified = verifier.verify(offer.evidence(), offer.claims());
    Claims claims = Claims.parse(offer.claims());
    if (!Arrays.equals(claims.challenge(), nonce)) {
      throw new GeneralSecurityException("the evidence answers a stale challenge");
    }
    if (!Arrays.equals(claims.deployment(), store.state().deployment())) {
      throw new GeneralSecurityException("the evidence is for another deployment");
    }
    if (claims.role().code() != kind.code()) {
      throw new GeneralSecurityException("the evidence is from the wrong kind of enclave");
    }
    return new Attested(claims, offer.evidence(), verified);
  }

  private byte[] certify(Attested entry, Set<String> names, Instant now)
      throws IOException, GeneralSecurityException {
    OwnerState state = store.state();
    byte[] evidence = RaTls.encode(entry.evidence(), entry.claims().encode());
    PublicKey key = P256.decode(entry.claims().tlsKey());
    return state
        .serverCa()
        .open(state.deployment(), secrets)
        .certifyEnclave(key, names, evidence, now, state.charter().certificateLifetime())
        .getEncoded();
  }

  /** The names come from the owner alone, never from the host. */
  private static Set<String> names(Address address, Replicas.Replica replica) {
    Set<String> loopback = Set.of("localhost", "127.0.0.1", "::1");
    Set<String> names = new TreeSet<>(replica.names());
    names.addAll(loopback.contains(address.host()) ? loopback : Set.of(address.host()));
    return names;
  }

  /**
   * Halfway through the certificate's life, or when an embargo ends, which takes a later bundle.
   */
  private static long renewalTime(Charter charter, Instant now) throws IOException {
    long halfway = now.plus(charter.certificateLifetime().dividedBy(2)).getEpochSecond();
    return charter.policy() == null
        ? halfway
        : Math.min(halfway, Policy.parse(charter.policy()).nextChange(now));
  }
}
