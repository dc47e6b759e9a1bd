package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.PoolLimits;

/** The {@code securekeeper.*} lines of zoo.cfg that release 1 has. */
@Deprecated
public record Settings(
    @Nullable String deployment,
    Path keyDir,
    @Nullable Path nativeDir,
    int clientsPerEnclave,
    int warmEnclaves,
    int maxEnclaves,
    int maxHandshakes) {
  Settings(org.securekeeper.host.internal.startup.Settings target) {
    this(
        target.deployment(),
        target.keyDir(),
        target.nativeDir(),
        target.pool().clientsPerEnclave(),
        target.pool().warmEnclaves(),
        target.pool().orMaxEnclaves(4096).maxEnclaves(), // as release 1 had it
        target.pool().maxHandshakes());
  }

  public static Settings from(Properties properties, @Nullable Path zooCfg) throws IOException {
    return new Settings(org.securekeeper.host.internal.startup.Settings.from(properties, zooCfg));
  }

  PoolLimits pool() {
    return new PoolLimits(clientsPerEnclave, warmEnclaves, maxEnclaves, maxHandshakes);
  }
}
