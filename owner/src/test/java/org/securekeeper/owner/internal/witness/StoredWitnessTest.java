package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;

/**
 * A witness's golden folder and messages, written from docs/stored-format.md by another
 * implementation. Its keys are the bytes 0 to 63. They must be understood for ever.
 */
class StoredWitnessTest {
  private static final byte[] IDENTITY =
      hex(
          """
          5365637572654b6565706572207769746e65737320310a0000000e772e6578616d706c653a32323831202122
          232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3fd197397c74397c0d5f92ca89873cf1
          6a9ef7f7c69158d478c4a2f130a63844b3""");
  private static final byte[] OLDER =
      hex(
          """
          000000b4000000010000000000000008000000020000000000000005000102030405060708090a0b0c0d0e0f
          101112131415161718191a1b1c1d1e1f00000001000000030000000000000000000000031111111111111111
          1111111111111111020000000000000003000000000000000201000000000000685c0a9afdcda0ac59d6eb5d
          05bb852308a208eda47d5d93350c0ca071a4cbd8c214906c8e9002e90dc06e5c1cf7d7528595507a23df71d0
          2bffeec76e8d6d11094357f5df8fd4f5a83a1cc8fb2f9b4549c1de9b9118c8aafd884011798b67d2""");
  private static final byte[] NEWER =
      hex(
          """
          000000d4000000010000000000000009000000020000000000000005000102030405060708090a0b0c0d0e0f
          101112131415161718191a1b1c1d1e1f00000001000000030000000000000000000000031111111111111111
          11111111111111110300000000000000030000000000000003010000000000007914cb5bbd9f6b02c338da85
          2fe9dfbe10666e543ab35203ab186a1d7bcf57a4c214906c8e9002e90dc06e5c1cf7d7528595507a23df71d0
          2bffeec76e8d6d117914cb5bbd9f6b02c338da852fe9dfbe10666e543ab35203ab186a1d7bcf57a4f416d936
          24bd8c3487fbeeb338d2e58a8a860d0336c70c9b418aaed678379f84""");
  private static final byte[] NEXT =
      hex(
          """
          000000f400000001000000000000000a000000020000000000000005000102030405060708090a0b0c0d0e0f
          101112131415161718191a1b1c1d1e1f00000001000000030000000000000000000000031111111111111111
          11111111111111110700000000000000030000000000000007010000000000005e2b0acc11b85e8be939c5da
          ab6dae5b073151286ba7a70b777abd06f2c8e67ab3b0ec0318c9bf1b9133050f74e0af6b59e1930f48957722
          3b72362af0b013a4bccebaf7dba709edb8f3c614404f8c6438e3aa16563268f6c6cdd78c876911e35e2b0acc
          11b85e8be939c5daab6dae5b073151286ba7a70b777abd06f2c8e67a755a05c0cf65dcbe4075de56a73cef73
          3e0f8926c6a31b985137a384d7165c56""");
  private static final byte[] SUBMISSION =
      hex(
          """
          111111111111111111111111111111110700000000000000030000000000000007010000000000005e2b0acc
          11b85e8be939c5daab6dae5b073151286ba7a70b777abd06f2c8e67a737e2d4d2989e5327231d5184a00f7d6
          0000000004040404040404040404040404040404040404040404040404040404040404040505050505050505
          0505050505050505050505050505050505050505050505050606060606060606060606060606060606060606
          0606060606060606060606060707070707070707070707070707070707070707070707070707070707070707""");
  private static final byte[] RULING =
      hex(
          """
          0000000000000000000000020000000000000005000000000000000311111111111111111111111111111111
          0700000000000000030000000000000007010000000000005e2b0acc11b85e8be939c5daab6dae5b07315128
          6ba7a70b777abd06f2c8e67a356e4c0081565a2dc3f90ba561b3f06d1bea120a8441bb1c1159a55c2d6c9fd2
          0000001095714cafd3103fb2ec99426c21a2f774000000bce6e683d905c1b0705e9fd1191224758800000001
          111111111111111111111111111111110700000000000000030000000000000007010000000000005e2b0acc
          11b85e8be939c5daab6dae5b073151286ba7a70b777abd06f2c8e67ab3b0ec0318c9bf1b9133050f74e0af6b
          59e1930f489577223b72362af0b013a4bccebaf7dba709edb8f3c614404f8c6438e3aa16563268f6c6cdd78c
          876911e35e2b0acc11b85e8be939c5daab6dae5b073151286ba7a70b777abd06f2c8e67a""");
  private static final byte[] RETIRE =
      hex(
          """
          33333333333333333333333333333333333333333333333333333333333333335959fd856fe68004642f77ca
          001b43f0c8f644aa38e549c7ac81c144""");

  @TempDir Path folder;

  private static byte[] stateFile(byte[] even, byte[] odd) {
    ByteBuffer file = ByteBuffer.allocate(4 * 4096);
    return file.put(0, even).put(4096, even).put(2 * 4096, odd).put(3 * 4096, odd).array();
  }

  @Test
  void theFolderOpensAndItsWitnessGoesOn() throws Exception {
    Files.write(folder.resolve("identity"), IDENTITY);
    Files.write(folder.resolve("state"), stateFile(OLDER, NEWER));
    try (WitnessFolder opened = WitnessFolder.open(folder)) {
      Witness witness = new Witness(opened);
      assertThat(opened.address()).isEqualTo("w.example:2281");
      assertThat(witness.status().checkpoint().size()).isEqualTo(3);

      assertThat(witness.answer(WitnessLink.SUBMIT, SUBMISSION)).isEqualTo(RULING);
      assertThat(folder.resolve("state")).hasBinaryContent(stateFile(NEXT, NEWER));

      witness.answer(WitnessLink.ORDER, RETIRE);
      assertThat(witness.status().state()).isEqualTo(WitnessStatus.State.RETIRED);
    }
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace("\n", ""));
  }
}
