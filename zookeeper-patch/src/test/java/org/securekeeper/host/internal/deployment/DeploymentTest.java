package org.securekeeper.host.internal.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.LoopbackDeployment;
import org.securekeeper.host.internal.enclave.NoEnclaveException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** Two deployments stand in one process, on one machine's threads, and share nothing else. */
class DeploymentTest {
  private LoopbackDeployment first;
  private LoopbackDeployment second;

  @BeforeEach
  void start(@TempDir Path one, @TempDir Path other) throws Exception {
    first = new LoopbackDeployment(one);
    second = new LoopbackDeployment(other);
  }

  @AfterEach
  void stop() throws Exception {
    first.close();
    second.close();
  }

  @Test
  void oneServesWhileTheOtherWaitsForItsKeys() throws Exception {
    first.provision();
    try (SSLSocket client = first.connect("ann", first)) {
      client.startHandshake();
      await().until(() -> first.accepted.contains("CN=ann"));
    }
    assertThat(second.deployment.hasKeys()).isFalse();
    assertThatThrownBy(() -> second.deployment.lease(why -> {}))
        .isInstanceOf(NoEnclaveException.class);
    assertThatThrownBy(() -> second.deployment.number("/a", null, 1))
        .isInstanceOf(KeeperException.SystemErrorException.class);
  }

  @Test
  void anOwnerCannotProvisionAnothersDeployment() {
    assertThatThrownBy(() -> first.provision(second))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("another deployment");
    assertThat(second.deployment.hasKeys()).isFalse();
    assertThat(second.keyFolder.sealedFile()).doesNotExist();
  }

  @Test
  void aClientOfOneIsRefusedByTheOtherAndCountedThere() throws Exception {
    first.provision();
    second.provision();
    try (SSLSocket client = first.connect("ann", second)) {
      assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(IOException.class);
    }
    assertThat(second.accepted).isEmpty();
    await().until(() -> second.metrics().keySet().toString().contains("handshake_failures"));
    assertThat(first.metrics().keySet()).noneMatch(name -> name.contains("handshake_failures"));
  }

  @Test
  void aRevocationEndsThatClientsConnectionAndNoOther() throws Exception {
    first.provision();
    second.provision();
    try (SSLSocket revoked = first.connect("ann", first);
        SSLSocket colleague = first.connect("bob", first);
        SSLSocket namesake = second.connect("ann", second)) {
      for (SSLSocket client : List.of(revoked, colleague, namesake)) {
        client.startHandshake();
      }
      await().until(() -> first.accepted.size() + second.accepted.size() == 3);

      first.revoke("ann");
      first.provision();
      assertThat(revoked.getInputStream().read()).isEqualTo(-1);
      assertThat(first.metrics())
          .containsEntry("securekeeper_bundle_serial", 2L)
          .containsEntry("securekeeper_enclaves_in_use", 1);
      assertThat(second.metrics())
          .containsEntry("securekeeper_bundle_serial", 1L)
          .containsEntry("securekeeper_enclaves_in_use", 1);
    }
  }
}
