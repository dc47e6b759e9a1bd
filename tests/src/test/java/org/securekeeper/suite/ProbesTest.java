package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Build.TODAY;
import static org.securekeeper.kit.Product.await;

import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Probe;
import org.securekeeper.kit.Product;

/** The HTTP probes say what `status` says, in each state of a replica's life. */
class ProbesTest {
  @TempDir Path folder;
  private final int port = Ports.block();
  private final Probe alive = new Probe("127.0.0.1", port, "/alive");
  private final Probe ready = new Probe("127.0.0.1", port, "/ready");

  private void awaitReadiness(String answer) throws Exception {
    await().untilAsserted(() -> assertThat(ready.ask()).isEqualTo(answer));
    assertThat(alive.ask()).isEqualTo("200 alive");
  }

  @Test
  void aReplicaIsAliveThroughoutAndReadyOnlyWhileItServes() throws Exception {
    try (Ensemble ours = new Ensemble(folder, 2, Options.of())) {
      ours.stop();
      Files.writeString(
          ours.host(1).resolve("zoo.cfg"),
          "securekeeper.probePort=" + port,
          StandardOpenOption.APPEND);
      Files.delete(ours.host(1).resolve("keys/keys.sealed"));
      // Reading from a pipe holds the replica in the loading of its data.
      Path epoch = ours.host(1).resolve("data/version-2/currentEpoch");
      String current = Files.readString(epoch);
      Files.delete(epoch);
      Product.run(Product.process("mkfifo", epoch)).ok();

      ours.launch(1);
      awaitReadiness("503 not ready: it waits for keys; run provision");
      assertThatThrownBy(new Probe("127.0.0.2", port, "/alive")::ask)
          .as("it listens only on the client port's address")
          .isInstanceOf(ConnectException.class);

      await().until(() -> TODAY.runBriefly("status", "--alive", ours.address(1)).code() == 0);
      ours.asOwner("provision", ours.address(1)).ok();
      awaitReadiness("503 not ready: it is loading its data");

      Files.writeString(epoch, current);
      awaitReadiness("503 not ready: it does not serve writes");
      assertThat(TODAY.runBriefly("status", ours.address(1)).failed())
          .contains("it does not serve writes");

      ours.launch(2);
      awaitReadiness("200 ready");
      TODAY.runBriefly("status", ours.address(1)).ok();

      ours.kill(2);
      awaitReadiness("503 not ready: it does not serve writes");
    }
  }
}
