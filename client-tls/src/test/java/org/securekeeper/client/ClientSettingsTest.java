package org.securekeeper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TestPki;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.client.internal.ClientSettings;

final class ClientSettingsTest {
  private static final CollateralSource.Request REQUEST =
      new CollateralSource.Request("00906ED50000", "processor", null);

  private final Properties properties = new Properties();

  @BeforeEach
  void approveAMeasurement() {
    set("measurements", Owner.MEASUREMENT.toUpperCase(Locale.ROOT));
  }

  @Test
  void theDefaultsTakeOnlyUpToDateHardwareAndContactNoService() {
    ClientSettings settings = ClientSettings.from(properties);
    assertThat(settings.policy())
        .isEqualTo(new TrustPolicy(Set.of(Owner.MEASUREMENT), false, Set.of(TcbStatus.UP_TO_DATE)));
    assertThat(settings.deployment()).isNull();
    assertThatThrownBy(() -> settings.collateral().fetch(REQUEST))
        .hasMessageContaining("collateral must be configured");
  }

  @Test
  void statusesAreAListOfIntelsNames() {
    set("acceptedTcb", "UpToDate, SWHardeningNeeded");
    assertThat(ClientSettings.from(properties).policy().acceptedTcb())
        .containsOnly(TcbStatus.UP_TO_DATE, TcbStatus.SW_HARDENING_NEEDED);
  }

  @Test
  void advisoriesAndTheOldestEvaluationCanBeTightened() {
    set("acceptedAdvisories", "none");
    set("minTcbEvaluation", "20");
    TrustPolicy policy = ClientSettings.from(properties).policy();
    assertThat(policy.acceptedAdvisories()).isEmpty();
    assertThat(policy.minTcbEvaluation()).isEqualTo(20);
  }

  @Test
  void collateralIsAFileOrAnAddress(@TempDir Path folder) throws IOException, AttestationException {
    String json = new TestPki().snapshot().toJson();
    set("collateral", Files.writeString(folder.resolve("collateral.json"), json).toString());
    assertThat(ClientSettings.from(properties).collateral().fetch(REQUEST).toJson())
        .isEqualTo(json);

    HttpServer empty = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    empty.start();
    try {
      set("collateral", "http://127.0.0.1:" + empty.getAddress().getPort());
      assertThatThrownBy(() -> ClientSettings.from(properties).collateral().fetch(REQUEST))
          .hasMessageContainingAll("/sgx/certification/v4/tcb", "404");
    } finally {
      empty.stop(0);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "measurements, ''",
    "measurements, ','",
    "measurements, abcd",
    "deployment, xyz",
    "insecurePlatform, yes",
    "acceptedTcb, Fine",
    "acceptedTcb, Revoked",
    "acceptedAdvisories, 615",
    "minTcbEvaluation, -1",
    "collateral, ftp://127.0.0.1",
    "deploymentId, misspelt"
  })
  void aBadSettingIsRefusedByName(String name, String value) {
    set(name, value);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ClientSettings.from(properties))
        .withMessageStartingWith("securekeeper.client." + name + ": ");
  }

  private void set(String name, String value) {
    properties.setProperty("securekeeper.client." + name, value);
  }
}
