package org.securekeeper.protocol.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManifestTest {
  private static final byte[] FIELDS =
      new Fields()
          .add(BundleField.OWNERS, "owners".getBytes(US_ASCII))
          .add(BundleField.SERIAL, new WireWriter().u64(1L << 40))
          .add(BundleField.KEY_STATE, new WireWriter().u32(1).u32(KeyState.RETIRED.code()))
          .add(BundleField.KEY_STATE, new WireWriter().u32(2).u32(KeyState.WRITE.code()))
          .add(BundleField.KEY_STATE, new WireWriter().u32(3).u32(99))
          .addOptional(BundleField.KEY_SET, new WireWriter().u32(2).toBytes())
          .toBytes();

  @Test
  void requiredAndOptionalFieldsAreBothFound() {
    Manifest manifest = new Manifest(FIELDS);
    assertThat(manifest.serial()).isEqualTo(1L << 40);
    assertThat(manifest.ownership())
        .isEqualTo(new Ownership(Sha256.hex("owners".getBytes(US_ASCII)), 2));
    assertThat(manifest.keyStates()).isEqualTo(Map.of(1, "retired", 2, "write", 3, "unknown"));
  }

  @Test
  void aFieldThatIsCutReadsAsZeroAndThoseBeforeItStay() {
    Manifest cut = new Manifest(Arrays.copyOf(FIELDS, FIELDS.length - 1));
    assertThat(cut.ownership().keySet()).isZero();
    assertThat(cut.serial()).isEqualTo(1L << 40);
  }

  @Test
  void aValueOfTheWrongShapeReadsAsZero() {
    Manifest manifest =
        new Manifest(
            new Fields()
                .add(BundleField.SERIAL, new WireWriter().u32(7))
                .add(BundleField.KEY_STATE, new WireWriter().u32(1))
                .add(BundleField.CERTIFICATE, new byte[] {1, 2, 3})
                .toBytes());
    assertThat(manifest.serial()).isZero();
    assertThat(manifest.keyStates()).isEmpty();
    assertThat(manifest.certificateExpiry()).isEqualTo(Instant.EPOCH);
  }
}
