package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.certificates.Caller;
import org.securekeeper.certificates.Plan;
import org.securekeeper.certificates.Trait;
import org.securekeeper.certificates.Traits;
import org.securekeeper.kit.Crls;
import org.securekeeper.kit.Pki;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;

/** An enclave's own verdicts on certificates, with no owner's command to refuse a CA first. */
class CertificatesTest extends LyingHost {
  private Anchors anchors() {
    return new Anchors(host.owner.state);
  }

  private void assertVerdicts(Traits kind) throws Exception {
    Map<Plan, Trait> plans = new LinkedHashMap<>();
    for (Trait trait : kind.members) {
      Plan plan =
          Plan.of(100 * kind.ordinal() + plans.size(), new Random(plans.size()), List.of(trait));
      if (!plan.trusted.get(0).getPublicKey().getAlgorithm().equals("EdDSA")) {
        host.owner.state = anchors().adding(plan.trusted);
        plans.put(plan, trait);
      }
    }
    assertThat(closedByNextBundle()).isEmpty();
    for (var plan : plans.entrySet()) {
      for (String protocol : List.of("TLSv1.2", "TLSv1.3")) {
        var tls = new Caller(plan.getKey(), protocol, false).context(host.owner.serverCa);
        Connection caller =
            new Connection(entry, 1, tls, Connection.settings(host.clock)).step().step();
        Trait trait = plan.getValue();
        assertThat(caller.failure)
            .as("%s on %s", trait, protocol)
            .isEqualTo(trait.cause() == null ? null : trait.cause().name());
        if (caller.failure == null) {
          caller.startSession().send(FrameType.CLOSE, new byte[0]);
        } else {
          assertThat(caller.alert)
              .as("%s on %s", trait, protocol)
              .contains("Received fatal alert: " + alertFor(trait.cause()));
        }
      }
    }
  }

  /** Empty where it depends on whether the certificate could be read. */
  private static String alertFor(EnclaveError cause) {
    return switch (cause) {
      case CERTIFICATE_FOREIGN -> "unknown_ca";
      case CERTIFICATE_EXPIRED, CERTIFICATE_FUTURE -> "certificate_expired";
      case CERTIFICATE_NAME, CERTIFICATE_POLICY -> "bad_certificate";
      case CERTIFICATE_USAGE, CERTIFICATE_EXTENSION -> "unsupported_certificate";
      case CERTIFICATE_UNPROVEN -> "decrypt_error";
      default -> "";
    };
  }

  @Test
  void keysAndSignatures() throws Exception {
    assertVerdicts(Traits.KEYS);
  }

  @Test
  void chains() throws Exception {
    assertVerdicts(Traits.CHAINS);
  }

  @Test
  void trustFiles() throws Exception {
    assertVerdicts(Traits.TRUST_FILES);
  }

  @Test
  void usagesAndEncodings() throws Exception {
    assertVerdicts(Traits.USAGES);
    assertVerdicts(Traits.ENCODINGS);
  }

  @Test
  void policies() throws Exception {
    assertVerdicts(Traits.POLICIES);
  }

  @Test
  void nameConstraints() throws Exception {
    assertVerdicts(Traits.CONSTRAINTS);
  }

  private List<String> closedByNextBundle() throws Exception {
    return loadNext().stream()
        .filter(answer -> answer.type() == FrameType.FAILED)
        .map(answer -> answer.handle() + " " + answer.error())
        .toList();
  }

  @Test
  void aBundleEndsTheConnectionsBelowARemovedOrRevokedCaAndNoOthers(@TempDir Path files)
      throws Exception {
    Pki other = Pki.root("CN=other", Pki.Terms.CA);
    host.owner.state = anchors().adding(other.chain());
    loadNext();
    Pki byKey = host.clientCa.issue("CN=by key", Pki.Terms.CA);
    Pki byList = host.clientCa.issue("CN=by list", Pki.Terms.CA);
    int handle = 1;
    for (Pki ca : List.of(other, byKey, byList)) {
      entry.connect(handle++, ca.issue("CN=client", Pki.Terms.CLIENT));
    }
    host.owner.state = anchors().removing(other.chain(), Instant.now());
    host.owner.state = anchors().revoking(byKey.chain().get(0), Instant.now());
    Path crl =
        Files.write(
            files.resolve("crl"),
            Crls.of(host.clientCa, 1).revoking(BigInteger.ONE).revoking(byList).der());
    CrlSource read = new CrlSource(crl.toString(), List.of(), List.of()).refreshed(anchors().all());
    host.owner.state = host.owner.state.withPki(host.owner.state.charter().pki().with(read));
    assertThat(closedByNextBundle())
        .containsExactly("1 CERTIFICATE_FOREIGN", "2 CERTIFICATE_REVOKED", "3 CERTIFICATE_REVOKED");
    assertThat(entry.open(1, byList.issue("CN=late", Pki.Terms.CLIENT)).step().step().alert)
        .contains("certificate_revoked");
    assertThat(client.read(A, client.create(A, SECRET).data())).isEqualTo(SECRET);
  }

  @Test
  void withMoreCasThanAMessageCanNameClientsStillConnect() throws Exception {
    List<X509Certificate> cas = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      cas.add(Pki.root("CN=" + i + "x".repeat(900), Pki.Terms.CA).chain().get(0));
    }
    host.owner.state = anchors().adding(cas);
    assertThat(closedByNextBundle()).isEmpty();
    assertThat(entry.connect(1, alice).failure).isNull();
    assertThat(entry.open(2, alice).withTls12().shakeHands().startSession().failure).isNull();
  }

  @Test
  void aClientWithoutACertificateIsToldSo() throws Exception {
    assertThat(entry.open(1, null).step().step().alert).contains("certificate_required");
    assertThat(entry.open(2, null).withTls12().step().step().alert).contains("handshake_failure");
  }

  @Test
  void aGoodSignatureInAnotherKindOfMessageProvesNothing() throws Exception {
    final byte certificateVerify = 15;
    final byte finished = 20;
    Connection caller = entry.open(1, alice).withTls12().step();
    // On TLS 1.2 these messages are in clear, and Java puts them into one record.
    ByteBuffer flight = ByteBuffer.wrap(caller.records(new byte[0]));
    int at = 5;
    while (flight.get(at) != certificateVerify) {
      at += 4 + (flight.getInt(at) & 0xffffff);
    }
    caller.send(FrameType.TLS, flight.put(at, finished).array());
    assertThat(caller.failure).isEqualTo("CERTIFICATE_UNPROVEN");
  }

  @Test
  void afterAKeyUpdateNoRecordUnderAnOlderKeyCounts() throws Exception {
    byte[] stored = client.create(A, SECRET).data();
    client.updateKeys();
    byte[] update = client.flights.get(client.flights.size() - 1);
    assertThat(client.updateKeys().read(A, stored)).isEqualTo(SECRET);
    client.send(FrameType.TLS, update);
    assertThat(client.failure).isEqualTo("TLS");
  }
}
