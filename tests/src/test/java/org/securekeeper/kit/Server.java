package org.securekeeper.kit;

import java.nio.file.Path;
import org.apache.zookeeper.admin.ZooKeeperAdmin;

/** SecureKeeper or stock ZooKeeper, for tests that ask both the same. */
public interface Server extends AutoCloseable {
  /** Of the first replica. */
  int port();

  String connectString();

  /** Of a client with the subject CN=dev. */
  Credentials credentials();

  int replicas();

  /** All that the host of replica {@code k} has. */
  Path host(int k);

  long pid(int k);

  default ZooKeeperAdmin connect() throws Exception {
    return credentials().connect(connectString());
  }

  default RawClient raw() throws Exception {
    RawClient client = new RawClient(credentials().sslContext(true), port());
    client.connect(0, new byte[16]);
    return client;
  }
}
