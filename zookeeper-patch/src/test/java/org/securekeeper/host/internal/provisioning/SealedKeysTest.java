package org.securekeeper.host.internal.provisioning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

class SealedKeysTest {
  /** A keys.sealed of format 1. Its bundles are the words "entry" and "counter". */
  private static final byte[] VERSION_1 =
      HexFormat.of()
          .parseHex(
              "534b5345414c4544000000010000001e80000002000000066f776e6572738000000300000008000000000000000500000005656e74727900000007636f756e746572951c5deb858583d135ded3d091e1abf162649e2df46cf494890f9d47e3cbc4c0");

  @Test
  void aFileOfVersion1OpensAndIsWrittenTheSame() throws Exception {
    SealedKeys keys = SealedKeys.decode(VERSION_1);
    assertThat(keys.manifest().ownership().deployment())
        .isEqualTo("6f0e3a8c0eb46e8834b43b03374ece43a030621d92a7437beb48f871e90f8d90");
    assertThat(keys.manifest().serial()).isEqualTo(5);
    assertThat(keys.bundles().get(EnclaveKind.ENTRY)).asString(UTF_8).isEqualTo("entry");
    assertThat(keys.bundles().get(EnclaveKind.COUNTER)).asString(UTF_8).isEqualTo("counter");
    assertThat(keys.encode()).isEqualTo(VERSION_1);
  }

  @Test
  void everyCutAndEveryChangedByteIsCalledDamage() {
    for (int at = 0; at < VERSION_1.length; at++) {
      byte[] changed = VERSION_1.clone();
      changed[at] ^= 1;
      for (byte[] file : List.of(changed, Arrays.copyOf(VERSION_1, at))) {
        assertThatThrownBy(() -> SealedKeys.decode(file))
            .isInstanceOf(DamagedFileException.class)
            .hasMessage("the file is damaged");
      }
    }
  }

  @Test
  void aLaterFormatAsksForANewerRelease() {
    byte[] content = new WireWriter().bytes("SKSEALED".getBytes(UTF_8)).u32(2).toBytes();
    byte[] file = new WireWriter().bytes(content).bytes(Sha256.of(content)).toBytes();
    assertThatThrownBy(() -> SealedKeys.decode(file))
        .hasMessage("the file has format 2, which needs a newer release");
  }
}
