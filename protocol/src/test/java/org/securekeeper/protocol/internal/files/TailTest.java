package org.securekeeper.protocol.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

class TailTest {
  private static final Tail TAIL = new Tail("ab", 3, 0x200000008L, 0x300000001L, new byte[] {1, 2});
  private static final byte[] GOLDEN =
      HexFormat.of()
          .parseHex(
              "5365637572654b6565706572207461696c20310a0000000261620000000000000003000000020000"
                  + "0008000000030000000100000002010206ba5a5e7dde6261822186248355ad033152c6deda0f53be"
                  + "0ddc6d84d642c5fe");

  @TempDir Path folder;

  @Test
  void aTailHasItsGoldenBytes() throws Exception {
    Path file = folder.resolve("tail");
    TAIL.write(file);
    assertThat(file).hasBinaryContent(GOLDEN);
    assertThat(Tail.read(file)).usingRecursiveComparison().isEqualTo(TAIL);
  }

  @Test
  void noPartOfATailAndNoChangedTailIsTaken() throws Exception {
    for (int at = 0; at < GOLDEN.length; at++) {
      byte[] changed = GOLDEN.clone();
      changed[at] ^= 1;
      for (byte[] bytes : new byte[][] {Arrays.copyOf(GOLDEN, at), changed}) {
        Path file = Files.write(folder.resolve("tail"), bytes);
        assertThatThrownBy(() -> Tail.read(file)).isInstanceOf(DamagedFileException.class);
      }
    }
  }

  @Test
  void aFileOverTheLimitIsNotRead() throws Exception {
    Path file = Files.write(folder.resolve("tail"), GOLDEN);
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(CheckedFile.SIZE_MAX + 1L);
    }
    assertThatThrownBy(() -> Tail.read(file)).hasMessageContaining("more than 512 MiB");
  }

  @Test
  void anotherKindOfFileIsNotReplaced() throws Exception {
    Path file = Files.writeString(folder.resolve("zoo.cfg"), "tickTime=2000");
    assertThatThrownBy(() -> TAIL.write(file)).hasMessageContaining("is no tail");
    assertThat(file).hasContent("tickTime=2000");
  }
}
