package org.securekeeper.history.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Change;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * A golden segment with its stamps and its index, written from docs/stored-format.md by another
 * implementation. Its one entry is the end of a session, whose ephemeral was kept. It must open for
 * ever.
 */
class StoredArchiveTest {
  private static final byte[] ENTRIES =
      hex(
          "5365637572654b6565706572206172636869766520310a0000004800000000000000011111111111"
              + "11111111111111111111111111111111111111111111111111111122222222222222222222222222"
              + "2222222222222222222222222222222222222266abe8b70000015300000000000000027ab74d01c2"
              + "b7a87f2c2b401792c493af91aa37bac183863262a8663398289b96000000fc2000000000000000b8"
              + "0b00000000000077000000000000000000000000000000000000000000000000000000000000022f"
              + "6e80000002000000c200000000000000000000000000000000000000000000000000000000000000"
              + "00000000000000000000000000000000004444444444444444444444444444444444444444444444"
              + "44444444444444444420000000000000001f00000000000000333333333333333333333333333333"
              + "33050000000000000006000000000000000500000000000000e803000000000000d0070000000000"
              + "00000000000000000001000000000000003100000000000000200000000000000001000000050000"
              + "002f6e0172e3c74b00000022000000077061796c6f61640000001f00000005776f726c6400000006"
              + "616e796f6e65");
  private static final byte[] STAMPS =
      hex(
          "6afeaf780000004300000000000000026c6f670a320a3346664d544d742f397670544b535935664b"
              + "636a424e4457536e4c7979677a6b4b54626f6e4e3456504d6b3d0a0a7369676e65640a");
  private static final byte[] INDEX =
      hex(
          "5365637572654b656570657220696e64657820310a000000000000002000000000000000677ab74d"
              + "01c2b7a87f2c2b401792c493af91aa37bac183863262a8663398289b96dc57cc4ccb7ff6fa532926"
              + "397ca72304d0d64a72f2ca0ce42936e89cde153cc9");

  @TempDir Path folder;

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text);
  }

  @BeforeEach
  void write() throws IOException {
    Files.write(folder.resolve("0000000000000000002.entries"), ENTRIES);
    Files.write(folder.resolve("0000000000000000002.stamps"), STAMPS);
  }

  @Test
  void itOpensWholeWithItsIndex() throws IOException {
    Files.write(folder.resolve("0000000000000000002.index"), INDEX);
    try (Archive archive = new Archive(folder)) {
      Archived archived = archive.find(0x20);
      Entry entry = Entry.parse(archived.entry());
      assertThat(List.of(entry.time(), entry.session())).containsExactly(3000L, 0x77L);
      assertThat(entry.paths()).containsExactly("/n");
      Change change = entry.replacements().get(0);
      assertThat(List.of(change.path(), change.kept())).containsExactly("/n", true);
      assertThat(List.of(change.added().created(), change.added().zxid(), change.added().time()))
          .containsExactly(5L, 6L, 2000L);
      assertThat(List.of(change.after().last(), change.after().since()))
          .containsExactly(0x20L, 0x1fL);
      assertThat(archived.values().get(0).data()).asString(UTF_8).isEqualTo("payload");
      assertThat(archived.values().get(0).acl()).isEqualTo(OPEN_ACL_UNSAFE);
      assertThat(archive.prove(2).path()).containsExactly(hex("22".repeat(32)));
    }
    assertThat(folder.resolve("0000000000000000002.index")).hasBinaryContent(INDEX);
  }

  @Test
  void itIsWrittenAgainAsTheSameBytes() throws IOException {
    Path file = SegmentFile.in(folder).get(0);
    try (OpenFiles files = new OpenFiles();
        SegmentFile read = new SegmentFile(file)) {
      byte[] header = SegmentFile.header(read.start());
      assertThat(new WireWriter().bytes(header).bytes(SegmentFile.encode(read.next())).toBytes())
          .isEqualTo(ENTRIES);
      assertThat(Stamp.encode(Stamp.of(file))).isEqualTo(STAMPS);
      assertThat(Segment.open(file, files).index().encode()).isEqualTo(INDEX);
    }
  }

  @Test
  void aLaterFormatIsRefused() throws IOException {
    byte[] later = ENTRIES.clone();
    later[21] = '2';
    Path file = Files.write(SegmentFile.in(folder).get(0), later);
    assertThatThrownBy(() -> new SegmentFile(file)).hasMessageContaining("newer release");
  }
}
