package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.Platform;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.messages.MachineProof;
import org.securekeeper.protocol.internal.messages.Offer;

/** Challenges the enclaves at the other end of a link: what are they, and on which machine? */
record Attestation(Link link, EvidenceVerifier verifier, byte[] deployment) {
  /** An approved enclave that has answered this very challenge. */
  record Attested(Claims claims, Offer offer, Verified verified) {}

  PerKind<Attested> enclaves() throws IOException, AttestationException, GeneralSecurityException {
    byte[] nonce = Crypto.random(Format.CHALLENGE_NONCE_SIZE);
    PerKind<Offer> offers = link.challenge(deployment, nonce);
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
    if (!Arrays.equals(claims.deployment(), deployment)) {
      throw new GeneralSecurityException("the evidence is for another deployment");
    }
    if (claims.role().code() != kind.code()) {
      throw new GeneralSecurityException("the evidence is from the wrong kind of enclave");
    }
    return new Attested(claims, offer, verified);
  }

  /**
   * The one machine that runs all of {@code enclaves}. Without hardware, release 1 cannot say.
   *
   * @return "sgx:" and a platform id, or "key:" and a machine's public key
   */
  Optional<String> machineOf(PerKind<Attested> enclaves, boolean ofRelease1)
      throws IOException, AttestationException, GeneralSecurityException {
    Set<Optional<String>> platforms = new HashSet<>();
    for (Attested enclave : enclaves.inOrder()) {
      platforms.add(
          enclave.verified().platform() == Platform.HW
              ? Optional.of("sgx:" + verifier.platformId(enclave.offer().evidence()))
              : Optional.empty());
    }
    if (platforms.size() > 1) {
      throw new GeneralSecurityException("its enclaves run on different machines");
    }
    Optional<String> platform = platforms.iterator().next();
    return platform.isPresent() || ofRelease1
        ? platform
        : Optional.of("key:" + provenKey(PerKind.from(kind -> enclaves.get(kind).offer())));
  }

  private String provenKey(PerKind<Offer> offers) throws IOException, GeneralSecurityException {
    byte[] secret = Crypto.random(X25519.SCALAR_SIZE);
    byte[] point = new byte[X25519.POINT_SIZE];
    byte[] agreed = new byte[X25519.POINT_SIZE];
    X25519.generatePublicKey(secret, 0, point, 0);
    MachineProof proof = link.identify(point);
    if (!X25519.calculateAgreement(secret, 0, proof.machine(), 0, agreed, 0)
        || !MessageDigest.isEqual(
            proof.tag(), MachineProof.of(proof.machine(), agreed, offers).tag())) {
      throw new GeneralSecurityException("it cannot prove which machine runs its enclaves");
    }
    return HexFormat.of().formatHex(proof.machine());
  }
}
