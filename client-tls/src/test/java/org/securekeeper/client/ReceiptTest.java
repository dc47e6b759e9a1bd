package org.securekeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.client.ReceiptBuilder.DATA;
import static org.securekeeper.client.ReceiptBuilder.deed;
import static org.securekeeper.client.ReceiptBuilder.sequenceNumber;
import static org.securekeeper.client.TestBytes.base64;
import static org.securekeeper.client.TestBytes.be32;
import static org.securekeeper.client.TestBytes.join;
import static org.securekeeper.client.TestBytes.sha256;
import static org.securekeeper.client.TestBytes.sized;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.junit.jupiter.api.Test;
import org.securekeeper.client.Receipt.Operation;

/** What a receipt proves, and that nothing in it can be changed. */
class ReceiptTest {
  private final ReceiptBuilder builder = new ReceiptBuilder();
  private final TrustedWitnesses witnesses;

  ReceiptTest() throws IOException {
    witnesses = TrustedWitnesses.parse(ReceiptBuilder.policy());
  }

  private Receipt verify(String text) throws GeneralSecurityException {
    return Receipt.verify(text.getBytes(UTF_8), witnesses);
  }

  private void assertRefused(String text, String cause) {
    assertThatThrownBy(() -> verify(text))
        .isInstanceOf(GeneralSecurityException.class)
        .hasMessageContaining(cause);
  }

  private void assertRefusedThoughSigned(Consumer<ReceiptBuilder> change, String cause) {
    ReceiptBuilder changed = new ReceiptBuilder();
    change.accept(changed);
    assertRefused(changed.text(), cause);
  }

  private static String named(byte[] hash) {
    return "sha256:" + HexFormat.of().formatHex(hash);
  }

  @Test
  void tellsWhoWroteWhatAndWhoWitnessedIt() throws GeneralSecurityException {
    Receipt receipt = verify(builder.text());

    assertThat(receipt.zxid()).isEqualTo(0x100000007L);
    assertThat(receipt.writer().getName()).isEqualTo("CN=billing,O=Example");
    assertThat(receipt.writerKey()).isEqualTo(named(sha256()));
    assertThat(receipt.operations())
        .containsExactly(new Operation("setData", "/config", Optional.of(named(sha256(DATA)))));
    assertThat(receipt.wrote(DATA)).isTrue();
    assertThat(receipt.wrote(Arrays.copyOf(DATA, DATA.length + 1))).isFalse();
    assertThat(receipt.witnessedAt()).isEqualTo(Instant.ofEpochSecond(ReceiptBuilder.TIME + 1));
    assertThat(receipt.witnesses()).containsExactly("w3:2190", "w4:2190");
    assertThat(receipt.origin()).isEqualTo(ReceiptBuilder.ORIGIN);
  }

  @Test
  void thePathHasTheZxidInLowerCaseHex() {
    assertThat(Receipt.path(0x10000ABCDL))
        .isEqualTo("/zookeeper/securekeeper/receipts/0x10000abcd");
  }

  @Test
  void sequentialNodesTakeTheirNumbersInOrder() throws GeneralSecurityException {
    builder.deeds =
        join(
            deed(OpCode.create2, true, sha256(DATA), "/jobs/"),
            deed(OpCode.delete, false, new byte[32], "/größe"),
            deed(OpCode.create, true, sha256(), "/lock-"));
    builder.effects = join(sequenceNumber(42), be32(7), sized(DATA), sequenceNumber(-5));

    assertThat(verify(builder.text()).operations())
        .extracting(Operation::path)
        .containsExactly("/jobs/0000000042", "/größe", "/lock--000000005");
  }

  @Test
  void anEmptyPayloadDiffersFromNone() throws GeneralSecurityException {
    builder.deeds =
        join(
            deed(OpCode.create, false, sha256(), "/a"),
            deed(OpCode.check, false, new byte[32], "/"));
    var operations = verify(builder.text()).operations();

    assertThat(operations).extracting(o -> o.wrote(null)).containsExactly(true, false);
    assertThat(operations).extracting(o -> o.wrote(new byte[0])).containsExactly(true, false);
    assertThat(operations.get(1).payloadHash()).isEmpty();
  }

  @Test
  void everyIndexOfEverySmallTreeIsProved() throws GeneralSecurityException, IOException {
    var one = TrustedWitnesses.parse(ReceiptBuilder.definitions() + "quorum witness-1");
    builder.signers = ReceiptBuilder.WITNESSES.subList(0, 1);
    for (builder.size = 1; builder.size <= 40; builder.size++) {
      for (builder.index = 0; builder.index < builder.size; builder.index++) {
        assertThat(Receipt.verify(builder.text().getBytes(UTF_8), one).wrote(DATA)).isTrue();
      }
    }
  }

  @Test
  void noOtherIndexFitsTheProof() {
    for (int index : new int[] {5, 10}) {
      builder.index = index;
      String text = builder.text();
      for (int other = 0; other <= 32; other++) {
        if (other != index) {
          assertRefused(text.replace("index " + index, "index " + other), "does not lead");
        }
      }
    }
  }

  @Test
  void noHashOfTheProofCanBeChangedDroppedOrAdded() {
    String text = builder.text();
    text.lines()
        .skip(3)
        .takeWhile(line -> !line.isEmpty())
        .forEach(
            hash -> {
              assertRefused(text.replace(hash, base64(sha256())), "does not lead");
              assertRefused(text.replace(hash + "\n", ""), "does not lead");
              assertRefused(text.replace(hash, hash + "\n" + hash), "does not lead");
            });
  }

  @Test
  void noByteOfTheEntryOrNoteCanBeChangedDroppedOrAdded() {
    String checkpoint = builder.checkpoint();
    byte[] extra = builder.extra();
    for (int i = 0; i < extra.length; i++) {
      byte[] changed = extra.clone();
      changed[i] ^= (byte) (1 << i % 8);
      assertRefused(builder.text(changed, checkpoint), "");
      assertRefused(builder.text(Arrays.copyOf(extra, i), checkpoint), "");
    }
    assertRefused(builder.text(join(extra, new byte[1]), checkpoint), "commits to");
  }

  @Test
  void noLineOfTheCheckpointCanBeChanged() {
    String text = builder.text();
    String root = builder.checkpoint().lines().toList().get(2);

    assertRefused(text.replace("/1\n11\n", "/2\n11\n"), "does not fit");
    assertRefused(text.replace("\n11\n", "\n12\n"), "does not fit");
    assertRefused(text.replace(root, base64(sha256())), "does not fit");
    assertRefused(text.replace(root, root + "\nmore"), "does not fit");
  }

  @Test
  void onlyASuccessfulWriteHasAReceipt() {
    assertRefusedThoughSigned(b -> b.error = -101, "a write that failed");
    assertRefusedThoughSigned(b -> b.error = 1L << 32, "a write that failed");
    assertRefusedThoughSigned(b -> b.kind = 2, "a read");
    assertRefusedThoughSigned(b -> b.kind = 3, "a denied request");
    assertRefusedThoughSigned(b -> b.intentType = 1, "not a client's write");
  }

  @Test
  void aMalformedEntryOrNoteIsRefusedThoughSigned() {
    assertRefusedThoughSigned(b -> b.subject = DATA, "not an X.500 name");
    assertRefusedThoughSigned(b -> b.effects = be32(1), "cut short");
    assertRefusedThoughSigned(b -> b.effects = join(be32(0x80000001), sized(DATA)), "four bytes");
    assertRefusedThoughSigned(b -> b.effects = sequenceNumber(1), "one number for each");
    assertRefusedThoughSigned(
        b -> b.deeds = deed(OpCode.create, true, sha256(), "/a"), "one number for each");
  }

  @Test
  void anotherVersionNeedsANewerRelease() {
    byte[] extra = builder.extra();
    extra[3] = '2';
    assertRefused(builder.text(extra, builder.checkpoint()), "version 2, which needs a newer");
    assertRefused(builder.text().replace("@v1", "@v2"), "needs a newer release");
    assertRefused(builder.text(DATA, builder.checkpoint()), "not a receipt of SecureKeeper");
  }
}
