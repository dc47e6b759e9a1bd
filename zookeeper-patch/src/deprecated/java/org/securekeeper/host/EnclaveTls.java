package org.securekeeper.host;

/** Passes a connection's two byte streams through an entry enclave. */
@Deprecated
public final class EnclaveTls extends org.securekeeper.host.internal.connection.EnclaveTls {
  /** ZooKeeper's side of the connection. */
  public interface Client extends org.securekeeper.host.internal.connection.EnclaveTls.Client {}

  public EnclaveTls(Replica replica, Client client) {
    super(replica.target.deployment(), client);
  }
}
