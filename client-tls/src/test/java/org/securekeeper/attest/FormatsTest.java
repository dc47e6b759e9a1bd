package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.securekeeper.attest.Refusals.assertRefused;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.attest.AttestationException.Reason;

final class FormatsTest {
  private final KeyPair tls = TestCertificates.keyPair();
  private final byte[] point = P256.encode(tls.getPublic());
  private final Claims claims =
      new Claims(
          Role.COUNTER,
          Bytes.unhex("dd".repeat(32)),
          Bytes.unhex("cc".repeat(32)),
          P256.encode(TestCertificates.keyPair().getPublic()),
          point);

  @Test
  void claimsAreTheBytesThatAnEnclaveEmits() throws AttestationException {
    String expected =
        "a3"
            + "65"
            + ascii("nonce")
            + "5820"
            + "cc".repeat(32)
            + "6b"
            + ascii("pubkey-hash")
            + "582482015820"
            + Bytes.hex(Bytes.sha256(tls.getPublic().getEncoded()))
            + "6c"
            + ascii("securekeeper")
            + "58a4"
            + "0102"
            + "dd".repeat(32)
            + Bytes.hex(claims.provisioningKey())
            + Bytes.hex(point);
    assertThat(Bytes.hex(claims.encode())).isEqualTo(expected);
    assertThat(Claims.parse(Bytes.unhex(expected))).usingRecursiveComparison().isEqualTo(claims);
  }

  @Test
  void onlyTheChallengeAndDeploymentOfClaimsMayChangeFreely() {
    byte[] bytes = claims.encode();
    for (int i = 0; i < bytes.length; i++) {
      byte[] changed = Scenario.flip(bytes, i);
      boolean free = (i >= 9 && i < 41) || (i >= 108 && i < 140);
      if (!free) {
        assertRefused(Reason.MALFORMED_CLAIMS, () -> Claims.parse(changed));
      }
    }
  }

  @Test
  void claimsOfAnyOtherLengthAreRefused() {
    byte[] bytes = claims.encode();
    IntStream.rangeClosed(0, bytes.length + 1)
        .filter(length -> length != bytes.length)
        .forEach(
            length ->
                assertRefused(
                    Reason.MALFORMED_CLAIMS, () -> Claims.parse(Arrays.copyOf(bytes, length))));
  }

  @Test
  void aPointWithLeadingZerosSurvivesTheRoundTrip() {
    byte[] zeroX =
        Bytes.unhex(
            "04"
                + "00".repeat(32)
                + "66485c780e2f83d72433bd5d84a06bb6541c2af31dae871728bf856a174f93f4");
    assertThat(P256.encode(P256.decode(zeroX))).isEqualTo(zeroX);
    assertThat(P256.decode(point)).isEqualTo(tls.getPublic());
  }

  @Test
  void invalidPointsAreRefused() {
    byte[] unreducedX =
        Bytes.unhex(
            "04ffffffff00000001000000000000000000000000ffffffffffffffffffffffff"
                + "66485c780e2f83d72433bd5d84a06bb6541c2af31dae871728bf856a174f93f4");
    for (byte[] bad :
        List.of(
            new byte[0],
            Arrays.copyOf(point, 33),
            Scenario.flip(point, 0),
            Scenario.flip(point, 64),
            Bytes.unhex("04" + "00".repeat(64)),
            unreducedX)) {
      assertThatIllegalArgumentException().isThrownBy(() -> P256.decode(bad));
    }
  }

  @Test
  void aKeyOnAnotherCurveIsNotEncoded() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(384);
    PublicKey key = generator.generateKeyPair().getPublic();
    assertThatIllegalArgumentException().isThrownBy(() -> P256.encode(key));
  }

  @ParameterizedTest
  @CsvSource({
    "0,40",
    "23,57",
    "24,5818",
    "255,58ff",
    "256,590100",
    "65535,59ffff",
    "65536,5a00010000"
  })
  void raTlsUsesTheShortestCborLength(int length, String head) throws AttestationException {
    byte[] value = RaTls.encode(new byte[length], new byte[] {7});
    assertThat(value).isEqualTo(Bytes.unhex("d9ea6082" + head + "00".repeat(length) + "4107"));
    assertThat(RaTls.decode(value).evidence()).hasSize(length);
    assertThat(RaTls.decode(value).claims()).containsExactly(7);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "d9ea61824040",
        "d9ea608240",
        "d9ea6082404000",
        "d9ea608258010040",
        "d9ea60825affffffff",
        "d9ea60825f40ff40",
        "d9ea60826040"
      })
  void raTlsRefusesAnyOtherCbor(String hex) {
    assertRefused(Reason.MALFORMED_EVIDENCE, () -> RaTls.decode(Bytes.unhex(hex)));
  }

  @Test
  void statusesGoByIntelsNames() {
    assertThat(TcbStatus.values()).allMatch(status -> TcbStatus.parse(status.toString()) == status);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TcbStatus.parse("UP_TO_DATE"))
        .withMessageContaining("UpToDate");
  }

  private static String ascii(String text) {
    return Bytes.hex(text.getBytes(US_ASCII));
  }
}
