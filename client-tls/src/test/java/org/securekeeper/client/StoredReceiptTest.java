package org.securekeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A receipt of version 1, as three real witnesses have signed it. It must verify for ever. */
class StoredReceiptTest {
  private Path file(String name) throws Exception {
    return Path.of(getClass().getResource(name).toURI());
  }

  @Test
  void itSaysWhoWroteWhatAndWhen() throws Exception {
    Receipt receipt =
        Receipt.verify(
            file("golden.tlog-proof"), TrustedWitnesses.load(file("golden-witnesses.txt")));
    assertThat(receipt.zxid()).isEqualTo(0x10000000aL);
    assertThat(receipt.writer()).hasToString("CN=dev");
    assertThat(receipt.operations())
        .extracting(Receipt.Operation::path)
        .containsExactly("/secrets/db");
    assertThat(receipt.wrote("two".getBytes(UTF_8))).isTrue();
    assertThat(receipt.witnessedAt()).isEqualTo("2026-12-31T09:26:45Z");
  }
}
