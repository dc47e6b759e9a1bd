package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class WitnessFolderTest extends ThreeWitnesses {
  private static final int COPY = 4096;

  @Test
  void aWriteThatIsTornAtAnyByteLeavesTheOldStateOrTheNew() throws Exception {
    first.anchor(empty.then("a"));
    byte[] before = first.stored();
    first.anchor(empty.then("abc"));
    byte[] after = first.stored();
    first.close();
    Set<Long> sizes = new TreeSet<>();
    for (int cut = 0; cut <= after.length; cut += 61) {
      byte[] torn = before.clone();
      System.arraycopy(after, 0, torn, 0, cut);
      sizes.add(sizeIn(torn));
    }
    assertThat(sizes).containsExactly(1L, 3L);
  }

  @Test
  void damageToAnyOneCopyTakesNothingBack() throws Exception {
    first.anchor(empty.then("a"));
    first.anchor(empty.then("abc"));
    first.close();
    byte[] whole = first.stored();
    for (int copy = 0; copy < 4; copy++) {
      byte[] damaged = whole.clone();
      damaged[copy * COPY + 100] ^= 1;
      assertThat(sizeIn(damaged)).isEqualTo(3);
    }
  }

  @Test
  void aWitnessNeverStartsEmpty() throws Exception {
    first.close();
    for (byte[] state :
        List.of(new byte[0], new byte[4 * COPY], Arrays.copyOf(first.stored(), COPY))) {
      assertThatThrownBy(() -> sizeIn(state)).hasMessageContaining("Never restore it from a copy");
    }
    Files.delete(first.folder.resolve("state"));
    assertThatThrownBy(() -> WitnessFolder.open(first.folder)).hasMessageContaining("is missing");
    assertThatThrownBy(() -> WitnessFolder.open(folder))
        .hasMessageContaining("is not a witness's folder");
  }

  private long sizeIn(byte[] state) throws IOException {
    Files.write(first.folder.resolve("state"), state);
    try (WitnessFolder opened = WitnessFolder.open(first.folder)) {
      return opened.state().tip().size();
    }
  }
}
