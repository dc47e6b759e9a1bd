package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.folder.ClientFolder;

/** Connects ZooKeeper's own client. */
final class JavaClient {
  private JavaClient() {}

  static ZooKeeper connect(Target target, String servers) throws IOException, InterruptedException {
    return connect(servers, target.variant == Variant.PLAIN ? null : target.client);
  }

  /** Without a client folder, in plaintext. */
  static ZooKeeper connect(String servers, @Nullable Path client)
      throws IOException, InterruptedException {
    ZKClientConfig config = new ZKClientConfig();
    if (client != null) {
      ClientFolder.read(client)
          .forEach((name, value) -> config.setProperty((String) name, (String) value));
      config.setProperty("zookeeper.ssl.trustStore.location", client.resolve("ca.pem").toString());
      config.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    }
    CountDownLatch connected = new CountDownLatch(1);
    ZooKeeper zk =
        new ZooKeeper(
            servers,
            60_000,
            event -> {
              if (event.getState() == KeeperState.SyncConnected) {
                connected.countDown();
              }
            },
            config);
    if (!connected.await(60, TimeUnit.SECONDS)) {
      zk.close();
      throw new IOException("Cannot connect to " + servers + ".");
    }
    return zk;
  }
}
