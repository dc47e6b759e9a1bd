package org.securekeeper.host.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.RequestHeader;
import org.junit.jupiter.api.Test;

class XidsTest {
  /** Each pair is an xid and an opcode. */
  private static boolean areAmbiguous(int... pairs) {
    Xids xids = new Xids();
    for (int i = 0; i < pairs.length; i += 2) {
      xids.note(new RequestHeader(pairs[i], pairs[i + 1]));
    }
    return xids.areAmbiguous();
  }

  @Test
  void onlyAuthenticationThatMayShareAnEarlierXidIsAmbiguous() {
    assertThat(areAmbiguous(1, OpCode.sasl, 2, OpCode.delete, -4, OpCode.auth, 3, OpCode.sasl))
        .isFalse();
    assertThat(areAmbiguous(7, OpCode.delete, 7, OpCode.auth)).isTrue();
    assertThat(areAmbiguous(7, OpCode.delete, 8, OpCode.delete, 7, OpCode.sasl)).isTrue();
    assertThat(areAmbiguous(-4, OpCode.delete, -4, OpCode.auth)).isTrue();
  }
}
