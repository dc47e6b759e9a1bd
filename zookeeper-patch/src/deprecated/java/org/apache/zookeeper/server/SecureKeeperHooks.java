package org.apache.zookeeper.server;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;

/** Readies this process's replica ahead of ZooKeeper's main class. */
@Deprecated
public final class SecureKeeperHooks {
  private static @Nullable Replica replica;

  private SecureKeeperHooks() {}

  public static synchronized Replica start(@Nullable Path zooCfg) throws IOException {
    if (replica == null) {
      replica = new Replica(ThisProcess.start(zooCfg));
    }
    return replica;
  }
}
