package org.securekeeper.lying;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Bundle;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/** An owner that deals with enclaves directly, with no replica between. */
final class TestOwner {
  OwnerState state;
  final Path serverCa;

  /** The time of the next bundle. */
  Instant now = Instant.now();

  /** Every storage key that a bundle has held. */
  final List<byte[]> keys = new ArrayList<>();

  private final Secrets secrets;

  TestOwner(Path folder, X509Certificate clientCa) throws Exception {
    OwnerFolder.create(
        folder, new OwnerFolder.Options(null, true, Set.of(), List.of(clientCa), null));
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      state = owner.state();
      secrets = owner.secrets(null);
      serverCa = owner.publish(state.serverCa());
    }
  }

  /** What a CHALLENGE frame carries. */
  byte[] challenge(byte[] reportTarget) {
    return new WireWriter()
        .bytes(state.deployment())
        .bytes(Crypto.random(32))
        .bytes(reportTarget)
        .toBytes();
  }

  /** The next bundle, for the enclave that gave {@code answer} to a challenge. */
  Bundle bundle(byte[] answer) throws Exception {
    return bundle(answer, secrets);
  }

  /** The same, but signed with the key of {@code signer}. */
  Bundle forgedBy(TestOwner signer, byte[] answer) throws Exception {
    return bundle(
        answer,
        new Secrets(secrets.root(), signer.secrets.signingKey(), secrets.serverCaKey(), null));
  }

  private Bundle bundle(byte[] answer, Secrets with) throws Exception {
    Claims claims = Claims.parse(new WireReader(answer).sized());
    state = state.withNextSerial();
    X509Certificate certificate =
        state
            .serverCa()
            .open(state.deployment(), secrets)
            .certifyEnclave(
                P256.decode(claims.tlsKey()),
                List.of("localhost"),
                new byte[1],
                Instant.now(),
                Duration.ofDays(1));
    Bundle bundle =
        new Bundle(state, with, claims, new byte[0], now)
            .withServer(state, certificate.getEncoded());
    for (BundleField tag :
        List.of(
            BundleField.NAME_KEY,
            BundleField.ROOT_SIV,
            BundleField.SEQUENCE_KEY,
            BundleField.PAYLOAD_KEY)) {
      keys.addAll(Fields.all(bundle.secrets(), tag.code()));
    }
    return bundle;
  }
}
