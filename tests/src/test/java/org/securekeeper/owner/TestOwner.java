package org.securekeeper.owner;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.host.Fields;

/** An owner that deals with enclaves directly, with no replica between. */
public final class TestOwner {
  public final State state;
  public final Path serverCa;

  /** The time of the next bundle. */
  public Instant now = Instant.now();

  /** Every storage key that a bundle has held. */
  public final List<byte[]> keys = new ArrayList<>();

  private final Secrets secrets;

  public TestOwner(Path folder, X509Certificate clientCa) throws Exception {
    OwnerFolder.create(
        folder, new OwnerFolder.Options(null, true, Set.of(), List.of(clientCa), null));
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      state = owner.state();
      secrets = owner.secrets(null);
      serverCa = owner.publishServerCa();
    }
  }

  /** What a CHALLENGE frame carries. */
  public byte[] challenge(byte[] reportTarget) {
    return Crypto.concat(state.deployment(), Crypto.random(32), reportTarget);
  }

  /** The next bundle, for the enclave that gave {@code answer} to a challenge. */
  public Bundle bundle(byte[] answer) throws Exception {
    return bundle(answer, secrets);
  }

  /** The same, but signed with the key of {@code signer}. */
  public Bundle forgedBy(TestOwner signer, byte[] answer) throws Exception {
    return bundle(
        answer,
        new Secrets(secrets.root(), signer.secrets.signingKey(), secrets.serverCaKey(), null));
  }

  private Bundle bundle(byte[] answer, Secrets with) throws Exception {
    Claims claims =
        Claims.parse(Arrays.copyOfRange(answer, 4, 4 + ByteBuffer.wrap(answer).getInt()));
    state.serial++;
    X509Certificate certificate =
        ServerCa.of(state, secrets)
            .certifyEnclave(
                P256.decode(claims.tlsKey()),
                List.of("localhost"),
                new byte[1],
                Instant.now(),
                Duration.ofDays(1));
    Bundle bundle =
        new Bundle(state, with, claims, new byte[0], now).withServer(certificate.getEncoded());
    for (int tag :
        List.of(Fields.NAME_KEY, Fields.ROOT_SIV, Fields.SEQUENCE_KEY, Fields.PAYLOAD_KEY)) {
      keys.addAll(Fields.all(bundle.secrets(), tag));
    }
    return bundle;
  }
}
