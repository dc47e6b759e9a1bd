package org.apache.zookeeper.server;

import java.io.IOException;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.Counter;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;

/** What the patched lines of ZooKeeper call. */
final class SecureKeeperPatch {
  private SecureKeeperPatch() {}

  /** The name of the only connection factory that the server will use. */
  static String connectionFactory() throws IOException {
    ThisProcess.replica().attachToZooKeeper();
    return SecureKeeperCnxnFactory.class.getName();
  }

  /** Throws nothing but {@link KeeperException}, which alone makes ZooKeeper roll a multi back. */
  static Counter.Node number(String path, byte @Nullable [] data, int number)
      throws KeeperException {
    Replica replica = ThisProcess.replicaIfStarted();
    Deployment deployment =
        replica == null || replica.isShared() ? Deployment.preparing() : replica.deployment();
    if (deployment == null) {
      throw new KeeperException.SystemErrorException();
    }
    return deployment.number(path, data, number);
  }
}
