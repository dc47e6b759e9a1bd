package org.securekeeper.protocol.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

class WireTest {
  @Test
  void numbersAreBigEndianAndAValueHasItsLengthInFront() {
    byte[] written =
        new WireWriter().u32(1).u64(2).sized(new byte[] {3}).field(4, new byte[] {5}).toBytes();
    assertThat(HexFormat.of().formatHex(written))
        .isEqualTo("00000001" + "0000000000000002" + "0000000103" + "000000040000000105");
  }

  @Test
  void valuesOfAnySizeComeBackAsTheyWereJoined() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<byte[]> values = new ArrayList<>();
      for (int count = random.nextInt(8); count > 0; count--) {
        byte[] value = new byte[random.nextInt(1 << random.nextInt(12))];
        random.nextBytes(value);
        values.add(value);
      }
      assertThat(WireReader.split(WireWriter.join(values), 8)).containsExactlyElementsOf(values);
    }
  }

  @Test
  void aValueThatIsCutAnywhereIsRefused() {
    byte[] whole = new WireWriter().sized(new byte[9]).toBytes();
    for (int size = 0; size < whole.length; size++) {
      assertThatThrownBy(new WireReader(Arrays.copyOf(whole, size))::sized)
          .isInstanceOf(MalformedMessageException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE})
  void aWildLengthIsRefusedBeforeAnythingIsAllocated(int length) {
    assertThatThrownBy(new WireReader(new WireWriter().u32(length).u64(0).toBytes())::sized)
        .isInstanceOf(MalformedMessageException.class);
  }

  @Test
  void moreValuesThanTheCallerAllowsAreRefused() throws Exception {
    byte[] three = new byte[3 * Integer.BYTES];
    assertThat(WireReader.split(three, 3)).hasSize(3);
    assertThatThrownBy(() -> WireReader.split(three, 2)).hasMessageContaining("more than 2");
  }
}
