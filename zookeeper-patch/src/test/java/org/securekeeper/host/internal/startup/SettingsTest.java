package org.securekeeper.host.internal.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.protocol.internal.failure.BadInputException;

class SettingsTest {
  private static final Path ZOO_CFG = Path.of("/etc/zookeeper/zoo.cfg");

  private static Settings with(String name, String value) throws IOException {
    Properties properties = new Properties();
    properties.setProperty("zookeeper." + name, value);
    return Settings.from(properties, ZOO_CFG);
  }

  @Test
  void withoutSettingsTheKeysLieBesideTheConfiguration() throws Exception {
    assertThat(with("tickTime", "2000"))
        .isEqualTo(
            new Settings(
                null,
                Path.of("/etc/zookeeper/keys"),
                null,
                new PoolLimits(1, 8, PoolLimits.UNSET, 1024),
                true,
                5_000_000,
                0,
                null,
                null));
  }

  @Test
  void anEmbeddedServerMustBeToldWhereItsKeysAre() {
    assertThatThrownBy(() -> Settings.from(new Properties(), null))
        .hasMessageContaining("zookeeper.securekeeper.keyDir");
  }

  @Test
  void aPastedIdMayHaveCapitalsAndSpacesAroundIt() throws Exception {
    assertThat(with("securekeeper.deployment", " " + "AB".repeat(32) + "\t").deployment())
        .isEqualTo("ab".repeat(32));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      securekeeper.maxenclaves       | 1           | Did you mean securekeeper.maxEnclaves?
      secureKeeper.keyDirr           | keys        | Did you mean securekeeper.keyDir?
      securekeeper.deployment        | abc         | the 64 hex digits
      securekeeper.clientsPerEnclave | 0           | from 1 to 1024, not "0"
      securekeeper.clientsPerEnclave | 1025        | from 1 to 1024, not "1025"
      securekeeper.warmEnclaves      | -1          | from 0 to 8192, not "-1"
      securekeeper.maxHandshakes     | 99999999999 | from 1 to 65536
      securekeeper.shortPath         | no          | must be true or false, not "no"
      securekeeper.maxEnclaves       | 8 # eight   | not "8 # eight"
      """)
  void aWrongSettingIsNamed(String name, String value, String message) {
    assertThatThrownBy(() -> with(name, value))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }
}
