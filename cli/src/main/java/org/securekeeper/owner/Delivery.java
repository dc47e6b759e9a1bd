package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Role;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.attest.Verified;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Images;
import org.securekeeper.policy.Policy;

/** Attests one replica's enclaves and, only if both pass, gives them a new bundle. */
public record Delivery(OwnerFolder owner, Secrets secrets, EvidenceVerifier verifier, Clock clock) {
  /** What was verified, and what the replica then confirmed. */
  public record Receipt(
      Verified entry, Verified counter, long serial, int writeKey, Instant expires) {}

  private record Attested(Claims claims, byte[] evidence, Verified verified) {}

  /** With the verifier that the owner's settings describe. */
  public static Delivery of(OwnerFolder owner, Secrets secrets) {
    State state = owner.state();
    String where = Setting.COLLATERAL.get(state);
    CollateralSource collateral =
        where.isEmpty() ? CollateralSource.none() : CollateralSource.of(where);
    Clock clock = Clock.systemUTC();
    return new Delivery(
        owner, secrets, new EvidenceVerifier(policy(state), collateral, clock), clock);
  }

  public static TrustPolicy policy(State state) {
    Set<TcbStatus> accepted =
        Setting.ACCEPTED_TCB.list(state).stream().map(TcbStatus::parse).collect(Collectors.toSet());
    return new TrustPolicy(state.measurements, state.insecurePlatform, accepted);
  }

  public Receipt deliver(Address address, State.Replica replica)
      throws IOException, GeneralSecurityException, AttestationException {
    State state = owner.state();
    try (Link link = new Link(address)) {
      byte[] challenge = Crypto.random(32);
      List<byte[]> answer = link.ask(4, Wire.CHALLENGE, state.deployment(), challenge);
      Attested entry = attest(Role.ENTRY, challenge, answer.get(0), answer.get(1));
      Attested counter = attest(Role.COUNTER, challenge, answer.get(2), answer.get(3));

      state.serial++;
      owner.save(); // before the bundle leaves, so that no serial is used twice
      Instant now = clock.instant();
      Duration lifetime = Duration.ofDays(Long.parseLong(Setting.CERTIFICATE_DAYS.get(state)));
      Bundle bundle =
          new Bundle(state, secrets, entry.claims(), replica.manifestHash, now)
              .withServer(certify(entry, names(address, replica), now, lifetime));
      link.ask(
          0,
          Wire.INSTALL,
          bundle.deliver(),
          new Bundle(state, secrets, counter.claims(), replica.manifestHash, now).deliver());

      replica.serial = state.serial;
      replica.manifestHash = Images.sha256(bundle.manifest().toBytes());
      replica.generation = state.generation;
      replica.newestKey = state.newestKey;
      replica.renewAt = now.plus(lifetime.dividedBy(2)).getEpochSecond();
      if (state.policy != null) { // an embargo ends only with a bundle that has a later time
        replica.renewAt = Math.min(replica.renewAt, Policy.parse(state.policy).nextChange(now));
      }
      owner.save();
      return new Receipt(
          entry.verified(), counter.verified(), state.serial, state.writeKey, now.plus(lifetime));
    }
  }

  private Attested attest(Role role, byte[] challenge, byte[] encoded, byte[] evidence)
      throws AttestationException, GeneralSecurityException {
    Verified verified = verifier.verify(evidence, encoded);
    Claims claims = Claims.parse(encoded);
    if (!Arrays.equals(claims.challenge(), challenge)) {
      throw new GeneralSecurityException("the evidence answers a stale challenge");
    }
    if (!Arrays.equals(claims.deployment(), owner.state().deployment())) {
      throw new GeneralSecurityException("the evidence is for another deployment");
    }
    if (claims.role() != role) {
      throw new GeneralSecurityException("the evidence is from the wrong kind of enclave");
    }
    return new Attested(claims, evidence, verified);
  }

  private byte[] certify(Attested entry, Set<String> names, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    byte[] evidence = RaTls.encode(entry.evidence(), entry.claims().encode());
    return ServerCa.of(owner.state(), secrets)
        .certifyEnclave(P256.decode(entry.claims().tlsKey()), names, evidence, now, lifetime)
        .getEncoded();
  }

  /** The names come from the owner alone, never from the host. */
  private static Set<String> names(Address address, State.Replica replica) {
    Set<String> names = new TreeSet<>(replica.names);
    names.add(address.host());
    if (address.isLoopback()) {
      names.addAll(List.of("localhost", "127.0.0.1", "::1"));
    }
    return names;
  }
}
