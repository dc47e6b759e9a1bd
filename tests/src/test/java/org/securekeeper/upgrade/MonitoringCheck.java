package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Build.TODAY;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;

/** Dashboards and probes that were written for a release find all that they read. */
@ForEachRelease
class MonitoringCheck {
  /** The names in `mntr`, labels included, and the JSON type of each member of `status --json`. */
  private record Readings(List<String> metrics, Map<String, String> status) {}

  @Parameter Release release;
  private Readings released;
  private Readings todays;

  /** Today's `dev` takes over the folder that the release's made. */
  @BeforeParameterizedClassInvocation(injectArguments = false)
  void readBothBuilds(@TempDir Path folder) throws Exception {
    released = read(release.build(), folder);
    todays = read(TODAY, folder);
  }

  @Test
  void everyMetricIsStillThere() throws IOException {
    for (String documented : Manual.of(release).metrics()) {
      assertThat(released.metrics()).as(documented).anyMatch(name -> name.endsWith(documented));
    }
    assertThat(todays.metrics()).containsAll(released.metrics());
  }

  @Test
  void everyMemberOfTheStatusKeepsItsType() {
    assertThat(released.status()).isNotEmpty();
    assertThat(todays.status()).containsAllEntriesOf(released.status());
  }

  private static Readings read(Build build, Path folder) throws Exception {
    try (Ensemble ensemble = new Ensemble(folder, 1, Options.of(), build)) {
      failAHandshake(ensemble);
      List<String> metrics =
          ensemble
              .word(1, "mntr")
              .lines()
              .map(line -> line.split("\t")[0])
              .filter(name -> name.contains("securekeeper"))
              .toList();
      JsonNode status =
          new ObjectMapper().readTree(new Owner(build, ensemble).run("status", "--json"));
      Map<String, String> types = new TreeMap<>();
      status.path(0).forEachEntry((name, value) -> types.put(name, value.getNodeType().name()));
      return new Readings(metrics, types);
    }
  }

  /** A metric with labels shows only once it has counted something. */
  private static void failAHandshake(Ensemble ensemble) throws Exception {
    try (RawClient client =
        new RawClient(ensemble.credentials().sslContext(false), ensemble.port())) {
      assertThatThrownBy(() -> client.connect(0, new byte[16])).isInstanceOf(IOException.class);
    }
    await()
        .untilAsserted(
            () -> assertThat(ensemble.word(1, "mntr")).contains("securekeeper_handshake_failures"));
  }
}
