package org.securekeeper.owner.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.protocol.internal.failure.BadInputException;

class SettingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "certificateDays | 0",
        "certificateDays | 10000",
        "clearSchemes    | ip, digest",
        "clearSchemes    | sasl, auth",
        "collateral      | ftp://host/collateral",
        "superDigest     | root:password"
      })
  void aWrongValueIsRefusedWithoutBeingRepeated(String name, String value) {
    assertThatThrownBy(() -> Setting.named(name).check(value))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(name + " must be ")
        .hasMessageNotContaining(value);
  }

  @Test
  void aMisspeltNameGetsTheOneThatWasMeant() {
    assertThatThrownBy(() -> Setting.named("certificatedays"))
        .hasMessageEndingWith("Did you mean certificateDays?");
  }

  @Test
  void theSuperUsersHashIsNeverShown() {
    assertThat(Setting.SUPER_DIGEST.masked("root:c2VjcmV0")).isEqualTo("root:x");
  }

  @Test
  void aCollateralFileIsFoundFromAnyFolderLater() {
    assertThat(Path.of(Setting.COLLATERAL.resolve("collateral.json"))).isAbsolute();
    assertThat(Setting.COLLATERAL.resolve("https://pccs.example"))
        .isEqualTo("https://pccs.example");
  }
}
