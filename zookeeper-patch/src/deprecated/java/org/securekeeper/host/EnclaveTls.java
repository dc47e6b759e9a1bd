package org.securekeeper.host;

import java.security.cert.Certificate;
import org.securekeeper.host.internal.enclave.HandshakeQueue;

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

  /** Its handshake runs on the channel's own thread. */
  public EnclaveTls(Replica replica, Client client) {
    super(
        replica.target.deployment(),
        new HandshakeQueue(Runnable::run, 1, () -> true, System::nanoTime),
        client);
  }
}
