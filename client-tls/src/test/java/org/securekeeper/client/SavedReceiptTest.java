package org.securekeeper.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Receipts and lists of witnesses as editors, shells and accidents leave them. */
class SavedReceiptTest {
  private static final String MARK = "\uFEFF";
  private static final String CLEAN = new ReceiptBuilder().text();

  @TempDir Path folder;
  private final TrustedWitnesses witnesses;

  SavedReceiptTest() throws IOException {
    witnesses = TrustedWitnesses.parse(ReceiptBuilder.policy());
  }

  private static List<byte[]> savedForms(String text) {
    return List.of(
        text.replace("\n", "\r\n").getBytes(UTF_8),
        text.replace("\n", " \t\n").getBytes(UTF_8),
        text.replace("\n\n", "\n\n\n").getBytes(UTF_8),
        text.strip().getBytes(UTF_8),
        ("\n\n" + text + "\n\n").getBytes(UTF_8),
        (MARK + text).getBytes(UTF_8),
        (MARK + text.replace("\n", "\r\n")).getBytes(UTF_16LE));
  }

  private static List<Object> told(Receipt r) {
    return List.of(r.zxid(), r.writer(), r.writerKey(), r.operations(), r.origin());
  }

  private void assertAsClean(byte[] saved) throws GeneralSecurityException {
    Receipt clean = Receipt.verify(CLEAN.getBytes(UTF_8), witnesses);
    Receipt receipt = Receipt.verify(saved, witnesses);
    assertThat(told(receipt)).isEqualTo(told(clean));
    assertThat(receipt.witnesses()).isEqualTo(clean.witnesses());
    assertThat(receipt.witnessedAt()).isEqualTo(clean.witnessedAt());
  }

  private void assertRefused(byte[] saved, String cause) {
    assertThatThrownBy(() -> Receipt.verify(saved, witnesses))
        .isInstanceOf(GeneralSecurityException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void theWayAReceiptWasSavedMakesNoDifference() throws GeneralSecurityException {
    for (byte[] saved : savedForms(CLEAN)) {
      assertAsClean(saved);
    }
  }

  @Test
  void theWayTheWitnessesWereSavedMakesNoDifference() throws IOException, GeneralSecurityException {
    for (byte[] saved : savedForms(ReceiptBuilder.policy())) {
      var loaded = TrustedWitnesses.load(Files.write(folder.resolve("witnesses.txt"), saved));
      assertThat(Receipt.verify(CLEAN.getBytes(UTF_8), loaded).witnesses()).hasSize(2);
    }
  }

  @Test
  void whatZkCliPrintsAroundAReceiptIsSkipped() throws GeneralSecurityException {
    String before =
        "Connecting to localhost:2181\n\nWATCHER::\n\nWatchedEvent state:SyncConnected\n";
    assertAsClean((before + CLEAN + "\nExiting JVM with code 0\n").getBytes(UTF_8));
    assertAsClean(("[zk: localhost:2181(CONNECTED) 0] " + CLEAN).getBytes(UTF_8));
  }

  @Test
  void aDamagedFileIsRefusedWithTheCause() {
    assertRefused(new byte[0], "not a receipt");
    assertRefused(CLEAN.getBytes(US_ASCII), "not saved as UTF-8");
    assertRefused(CLEAN.substring(0, CLEAN.indexOf("index")).getBytes(UTF_8), "cut short");
    assertRefused(CLEAN.replaceAll("(.{80})", "$1\n").getBytes(UTF_8), "wrapped");
    assertRefused(CLEAN.replace("\n\n", "\n").getBytes(UTF_8), "lacks an empty line");
    assertRefused((CLEAN + CLEAN).getBytes(UTF_8), "more than one receipt");
  }

  @Test
  void randomDamageNeverChangesWhatIsToldOrReachesAMessage() throws GeneralSecurityException {
    List<Object> clean = told(Receipt.verify(CLEAN.getBytes(UTF_8), witnesses));
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      byte[] damaged = CLEAN.getBytes(UTF_8);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(160);
      try {
        assertThat(told(Receipt.verify(damaged, witnesses))).isEqualTo(clean);
      } catch (GeneralSecurityException e) {
        assertThat(e.getMessage()).matches("[ -~]+");
      }
    }
  }

  @Test
  void oversizedInputIsRefusedWithItsLimit() throws IOException {
    Path large = folder.resolve("large");
    try (RandomAccessFile file = new RandomAccessFile(large.toFile(), "rw")) {
      file.setLength(1L << 32);
    }
    assertThatThrownBy(() -> Receipt.verify(large, witnesses)).hasMessageContaining("64 MiB");
    assertThatThrownBy(() -> TrustedWitnesses.load(large)).hasMessageContaining("1 MiB");
    assertRefused(new byte[(64 << 20) + 1], "64 MiB");
    assertRefused((CLEAN + "— a AAAAAAAA\n".repeat(100)).getBytes(UTF_8), "100 signatures");
  }

  @Test
  void aFolderIsNoReceipt() {
    assertThatThrownBy(() -> Receipt.verify(folder, witnesses)).hasMessageContaining("A folder");
  }
}
