package org.securekeeper.host.internal.tenants;

import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;

/** ZooKeeper's server in its present role, as the tenants need it. */
public interface Serving {
  /** False before it serves, and after. */
  boolean isRunning();

  /** Such as "leader". */
  String role();

  long replicaId();

  /** What the tenant's connections and history take for the whole server. Null if it has ended. */
  @Nullable ZooKeeperServer serverOf(Mount mount);

  /** Takes a request that is on no tenant's behalf. */
  void submit(Request request);

  /** Called twice a second. */
  void tick();
}
