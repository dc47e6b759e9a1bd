package org.securekeeper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.client.ReceiptBuilder.TIME;
import static org.securekeeper.client.ReceiptBuilder.WITNESSES;
import static org.securekeeper.client.ReceiptBuilder.definitions;
import static org.securekeeper.client.ReceiptBuilder.policy;
import static org.securekeeper.client.TestBytes.base64;
import static org.securekeeper.client.TestWitness.COSIGNATURE;
import static org.securekeeper.client.TestWitness.PLAIN;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.client.internal.receipt.Cosigned;
import org.securekeeper.client.internal.receipt.WitnessPolicy;

/** Which signatures make a checkpoint trusted, and which policies are refused. */
class WitnessPolicyTest {
  private static final String TEXT = "origin\n7\n" + base64(new byte[32]) + "\n";
  private static final TestWitness FIRST = WITNESSES.get(0);
  private static final TestWitness MOVED = new TestWitness("moved:2190", FIRST.keys());

  private static String signedBy(int... numbers) {
    StringBuilder note = new StringBuilder(TEXT + "\n");
    for (int number : numbers) {
      note.append(WITNESSES.get(number - 1).cosign(TEXT, TIME + number));
    }
    return note.toString();
  }

  private static Cosigned open(String policy, String note)
      throws IOException, GeneralSecurityException {
    return WitnessPolicy.parse(policy).open(note);
  }

  private static void assertRefused(String policy, String note, String cause) {
    assertThatThrownBy(() -> open(policy, note))
        .isInstanceOf(GeneralSecurityException.class)
        .hasMessageContaining(cause);
  }

  private static void assertMalformed(String policy, String cause) {
    assertThatThrownBy(() -> WitnessPolicy.parse(policy))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aQuorumOpensTheCheckpoint() throws IOException, GeneralSecurityException {
    Cosigned opened = open(policy(), signedBy(4, 5, 3));

    assertThat(opened.origin()).isEqualTo("origin");
    assertThat(opened.size()).isEqualTo(7);
    assertThat(opened.root()).isEqualTo(new byte[32]);
    assertThat(opened.earliest()).isEqualTo(Instant.ofEpochSecond(TIME + 3));
    assertThat(opened.latest()).isEqualTo(Instant.ofEpochSecond(TIME + 5));
    assertThat(opened.witnesses()).containsExactly("w4:2190", "w5:2190", "w3:2190");
  }

  @Test
  void aFormerSetStaysGood() throws IOException, GeneralSecurityException {
    assertThat(open(policy(), signedBy(1, 2)).witnesses()).hasSize(2);
  }

  @Test
  void tooFewOfOneSetAreNoQuorum() {
    assertRefused(policy(), signedBy(3), "only w3:2190");
    assertRefused(policy(), signedBy(1, 5), "Too few");
    assertRefused(policy(), TEXT + "\n" + FIRST.sign(TEXT), "None of the trusted");
    assertRefused(policy(), signedBy(), "does not end with signatures");
    assertRefused(
        definitions() + "group g all witness-1 witness-2\nquorum g", signedBy(1, 3), "Too few");
  }

  @Test
  void oneKeyCountsOnce() {
    String moved = "witness moved " + MOVED.vkey(COSIGNATURE) + "\n";

    assertRefused(policy(), signedBy(1, 1), "Too few");
    assertRefused(moved + policy(), signedBy(1) + MOVED.cosign(TEXT, TIME), "only w1:2190.");
    assertMalformed(moved + definitions() + "group g 2 moved witness-1", "one key twice");
  }

  @Test
  void unknownSignaturesAreIgnored() throws IOException, GeneralSecurityException {
    String strangers =
        TestWitness.of("w3:2190", 9).cosign(TEXT, 1) + "— other " + base64(new byte[2500]) + "\n";
    Cosigned opened = open(policy(), signedBy(1, 2) + strangers);

    assertThat(opened.witnesses()).containsExactly("w1:2190", "w2:2190");
    assertThat(opened.earliest()).isEqualTo(Instant.ofEpochSecond(TIME + 1));
  }

  @Test
  void aBadSignatureByAKnownKeyIsRefusedDespiteAQuorum() {
    byte[] good = Base64.getDecoder().decode(FIRST.cosign(TEXT, TIME).strip().split(" ")[2]);
    String quorum = signedBy(3, 4) + "— w1:2190 ";
    for (int i = 4; i < good.length; i++) {
      byte[] bad = good.clone();
      bad[i] ^= (byte) 0x80;
      assertRefused(policy(), quorum + base64(bad) + "\n", "signature of w1:2190");
    }
    assertRefused(policy(), quorum + base64(Arrays.copyOf(good, 77)) + "\n", "wrong length");
  }

  @Test
  void aSignedTextMustBeACheckpoint() {
    for (String text : List.of("origin\n7\n", TEXT.replace("7", "07"), "origin\n7\nAAAA\n")) {
      String note = text + "\n" + FIRST.cosign(text, TIME);
      assertRefused(definitions() + "quorum witness-1", note, "The checkpoint");
    }
  }

  @Test
  void aWitnessMayHaveAUrlAndAPlainKey() throws IOException, GeneralSecurityException {
    String policy = "log any\n\twitness a " + FIRST.vkey(PLAIN) + " https://w1 # one\nquorum a#";
    assertThat(open(policy, signedBy(1)).witnesses()).containsExactly("w1:2190");
  }

  @Test
  void aKeyMustFitItsNameAndType() {
    assertMalformed(policy().replace("w1:2190", "w9:2190"), "does not fit its name");
    assertMalformed("witness a " + FIRST.vkey(6), "not an Ed25519 key");
    assertMalformed(policy().replace("w1:2190", "w\u001b1"), "not NAME+HASH+KEY");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          quorum none                                             | needs no signature
          group g 0 witness-1                                     | needs no signature
          group g all                                             | Expected: group
          group g -1 witness-1                                    | Expected: group
          group g 2 witness-1                                     | more members than it has
          group g 2 witness-1 witness-1                           | one key twice
          group g any witness-1; group h all g witness-1          | one key twice
          group g any g                                           | no earlier line defines
          group witness-1 any witness-2                           | already in use
          group none any witness-2                                | keyword
          quorum g                                                | no earlier line defines
          quorum witness-1; quorum witness-2                      | only once
          witness a                                               | Expected: witness
          trust witness-1                                         | Line 8 of the list
          group g any witness-1                                   | no quorum line
          """)
  void aPolicyThatIsUnclearOrProvesNothingIsRefused(String lines, String cause) {
    assertMalformed(definitions() + lines.replace(';', '\n'), cause);
  }
}
