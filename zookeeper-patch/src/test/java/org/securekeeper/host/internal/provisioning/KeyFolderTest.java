package org.securekeeper.host.internal.provisioning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.LoopbackDeployment;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.messages.MachineProof;
import org.securekeeper.protocol.internal.messages.Offer;

class KeyFolderTest {
  private static final Images IMAGES = LoopbackDeployment.ENCLAVES.platform().images();

  @TempDir Path folder;

  private MachineProof prove() throws IOException {
    assumeFalse(IMAGES.isHardware(), "hardware has no machine key");
    byte[] point = new byte[32];
    Arrays.fill(point, (byte) 5);
    return new KeyFolder(folder, IMAGES)
        .prove(point, PerKind.from(kind -> new Offer(kind.name().getBytes(UTF_8), new byte[0])));
  }

  /**
   * Computed from docs/stored-format.md by another implementation. Owners have pinned such keys.
   */
  @Test
  void aMachineKeyOfCountingBytesGivesTheGoldenProof() throws IOException {
    byte[] key = new byte[32];
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) i;
    }
    Files.write(folder.resolve("virtual-machine.key"), key);
    MachineProof proof = prove();
    assertThat(HexFormat.of().formatHex(proof.machine()))
        .isEqualTo("dc073c0fa67de7c118597ad7b2e56fb1c3fd8fa7577797b0d3b2aff514fb4912");
    assertThat(HexFormat.of().formatHex(proof.tag()))
        .isEqualTo("91c87c772a65f27ea65eb2feb6cbf92681d648807dc63d3253d80cb2518b79d4");
  }

  @Test
  void aMachineThatHasProvedItselfStaysTheSameThoughNoBundleCame() throws IOException {
    assertThat(prove().machine()).isEqualTo(prove().machine());
  }

  @Test
  void aDepositOutlastsARestart() throws IOException {
    new KeyFolder(folder, IMAGES).keep(new byte[] {1, 2});
    assertThat(new KeyFolder(folder, IMAGES).deposit()).containsExactly(1, 2);
  }
}
