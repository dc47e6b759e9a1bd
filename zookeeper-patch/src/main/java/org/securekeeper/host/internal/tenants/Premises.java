package org.securekeeper.host.internal.tenants;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.deployment.SessionSettings;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.provisioning.KeyFolder;

/**
 * What all tenants of one replica share.
 *
 * @param machine its executors must run any number of tasks side by side, but for the handshakes'
 * @param clients how many all tenants have together
 * @param idle after this long without a client or a write, a tenant gives up enclaves and threads
 * @param portOffset what this replica adds to each tenant's port
 */
public record Premises(
    Deployment.Machine machine,
    KeyFolder keys,
    Path dataDir,
    PoolLimits pool,
    SessionSettings sessions,
    int maxNodes,
    Duration idle,
    int portOffset,
    FairRate fairRate,
    Metrics metrics,
    AtomicInteger clients) {
  int maxClients() {
    return pool.maxEnclaves() * pool.clientsPerEnclave();
  }

  /** On this replica. 0 if the tenant has none. */
  int portOf(Terms terms) {
    return terms.port() == 0 ? 0 : terms.port() + portOffset;
  }
}
