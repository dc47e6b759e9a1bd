package org.securekeeper.host;

import java.security.cert.Certificate;

/** Passes a connection's two byte streams through an entry enclave. */
@Deprecated
public final class EnclaveTls extends org.securekeeper.host.internal.connection.EnclaveTls {
  /** ZooKeeper's side of the connection. */
  public interface Client extends org.securekeeper.host.internal.connection.EnclaveTls.Client {
    @Override
    boolean authenticate(Certificate[] chain);

    @Override
    void handshakeFailed();

    @Override
    boolean isThrottled();
  }

  public EnclaveTls(Replica replica, Client client) {
    super(replica.target.deployment(), client);
  }
}
