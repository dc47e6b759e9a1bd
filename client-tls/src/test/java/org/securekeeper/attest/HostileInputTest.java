package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.attest.Refusals.assertRefused;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.cert.CertificateException;
import java.time.Clock;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.securekeeper.attest.AttestationException.Reason;

/** Damaged input is refused with an AttestationException, or changes nothing that is reported. */
final class HostileInputTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 300);

  private final Random random = new Random(4);
  private final Scenario scenario = new Scenario();
  private final byte[] quote = scenario.quote();
  private final Collateral collateral = scenario.collateral();

  @Test
  void aDamagedQuoteNeverChangesTheResult() throws AttestationException {
    Verified expected = verify(quote, collateral);
    for (int i = 0; i < ROUNDS; i++) {
      assertRefusedOrSame(expected, damage(quote), collateral);
    }
  }

  @Test
  void aDamagedCertificateNeverChangesTheResult()
      throws AttestationException, CertificateException {
    Verified expected = verify(quote, collateral);
    byte[] leaf = scenario.pki.pck.certificate().getEncoded();
    for (int i = 0; i < ROUNDS; i++) {
      assertRefusedOrSame(expected, quoteWithLeaf(damage(leaf)), collateral);
    }
  }

  @Test
  void aDamagedRevocationListNeverChangesTheResult() throws AttestationException {
    Verified expected = verify(quote, collateral);
    for (int i = 0; i < ROUNDS; i++) {
      assertRefusedOrSame(expected, quote, withRootCrl(damage(collateral.rootCrl())));
    }
  }

  @Test
  void aDamagedCollateralFileNeverChangesTheResult() throws AttestationException {
    Verified expected = verify(quote, collateral);
    byte[] file = collateral.toJson().getBytes(UTF_8);
    for (int i = 0; i < ROUNDS; i++) {
      String damaged = new String(damage(file), UTF_8);
      assertRefusedOrSame(expected, quote, request -> Collateral.fromJson(damaged));
    }
  }

  @Test
  void deepIndefiniteLengthsDoNotOverflowTheStack() {
    assertRefused(
        Reason.PCK_CHAIN,
        () -> verify(quoteWithLeaf(Bytes.unhex("3080".repeat(10_000))), collateral));
    assertRefused(
        Reason.MALFORMED_COLLATERAL,
        () -> verify(quote, withRootCrl(Bytes.unhex("3080".repeat(200_000)))));
  }

  @Test
  void deepConstructedStringsDoNotOverflowTheStack() {
    // Each level has a five-byte head, so that every length is in its shortest form.
    int depth = 50_000;
    byte[] core = element(Der.OCTET_STRING, new byte[1 << 16]);
    ByteBuffer nested = ByteBuffer.allocate(5 * depth + core.length);
    for (int i = 0; i < depth; i++) {
      nested.put((byte) 0x24).putInt(0x83000000 | (nested.remaining() - 4));
    }
    byte[] value = nested.put(core).array();
    byte[] algorithm = Bytes.unhex("300a06082a8648ce3d040302");
    byte[] issuer = scenario.root.getSubjectX500Principal().getEncoded();
    byte[] time = element(0x17, "250101000000Z".getBytes(US_ASCII));
    byte[] extensions =
        element(
            0xa0, element(Der.SEQUENCE, element(Der.SEQUENCE, Bytes.unhex("06032a0304"), value)));
    byte[] signed =
        element(Der.SEQUENCE, Bytes.unhex("020101"), algorithm, issuer, time, time, extensions);
    byte[] crl = element(Der.SEQUENCE, signed, algorithm, Bytes.unhex("03020000"));
    assertRefused(Reason.MALFORMED_COLLATERAL, () -> verify(quote, withRootCrl(crl)));
  }

  @Test
  void deepJsonDoesNotOverflowTheStack() {
    assertRefused(Reason.MALFORMED_COLLATERAL, () -> Collateral.fromJson("[".repeat(500_000)));
  }

  private static byte[] element(int tag, byte[]... parts) {
    byte[] contents = Bytes.concat(parts);
    byte[] length =
        contents.length < 0x80
            ? new byte[] {(byte) contents.length}
            : ByteBuffer.allocate(4).putInt(0x83000000 | contents.length).array();
    return Bytes.concat(new byte[] {(byte) tag}, length, contents);
  }

  private void assertRefusedOrSame(Verified expected, byte[] evidence, Collateral given) {
    assertRefusedOrSame(expected, evidence, request -> given);
  }

  private void assertRefusedOrSame(Verified expected, byte[] evidence, CollateralSource source) {
    try {
      assertThat(verifier(source).verify(evidence, Scenario.CLAIMS)).isEqualTo(expected);
    } catch (AttestationException e) {
      assertThat(e.getMessage()).hasLineCount(1);
    }
  }

  private Verified verify(byte[] evidence, Collateral given) throws AttestationException {
    return verifier(request -> given).verify(evidence, Scenario.CLAIMS);
  }

  private EvidenceVerifier verifier(CollateralSource source) {
    return new EvidenceVerifier(Scenario.POLICY, source, Clock.systemUTC(), scenario.root);
  }

  private Collateral withRootCrl(byte[] crl) {
    return new Collateral(
        crl, collateral.pckCrl(), "", collateral.tcbInfo(), collateral.qeIdentity());
  }

  private byte[] quoteWithLeaf(byte[] der) {
    int chainStart = 1052;
    byte[] chain =
        (TestCertificates.pem("CERTIFICATE", der)
                + TestCertificates.pem(scenario.pki.pckCa, scenario.pki.root))
            .getBytes(US_ASCII);
    byte[] changed = Bytes.concat(Arrays.copyOf(quote, chainStart), chain);
    return ByteBuffer.wrap(changed)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(432, changed.length - 436)
        .putInt(chainStart - 4, chain.length)
        .array();
  }

  private byte[] damage(byte[] bytes) {
    byte[] copy = bytes.clone();
    byte[] edges = {0, 0x7f, (byte) 0x80, (byte) 0xff};
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      copy[random.nextInt(copy.length)] =
          random.nextBoolean() ? edges[random.nextInt(edges.length)] : (byte) random.nextInt();
    }
    return copy;
  }
}
