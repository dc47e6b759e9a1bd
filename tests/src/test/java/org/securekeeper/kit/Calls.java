package org.securekeeper.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;

/** Tries a certificate on the first replica. */
public record Calls(Ensemble ensemble, Path folder) {
  public Credentials credentials(Pki client) throws Exception {
    return client.credentials(
        Files.createTempDirectory(folder, "client"), ensemble.owner().resolve("server-ca.pem"));
  }

  public RawClient session(Credentials client) throws Exception {
    RawClient raw = new RawClient(client.sslContext(true), ensemble.port());
    assertThat(raw.connect(0, new byte[16]).getSessionId()).isNotZero();
    return raw;
  }

  public void assertAccepted(Pki client) throws Exception {
    session(credentials(client)).close();
  }

  /** {@code alert} is as Java names it, such as certificate_revoked. */
  public void assertRefused(Credentials client, String alert) throws Exception {
    try (RawClient raw = new RawClient(client.sslContext(true), ensemble.port())) {
      assertThatThrownBy(() -> raw.word("ruok")).hasMessageContaining("fatal alert: " + alert);
    }
  }

  public void assertRefused(Pki client, String alert) throws Exception {
    assertRefused(credentials(client), alert);
  }
}
