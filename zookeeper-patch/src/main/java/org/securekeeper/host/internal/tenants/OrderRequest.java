package org.securekeeper.host.internal.tenants;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ServerCnxn;
import org.securekeeper.history.internal.tenants.Order;
import org.securekeeper.history.internal.tenants.Tags;

/** An {@link Order} on its way through ZooKeeper. */
public final class OrderRequest extends Request {
  private final CompletableFuture<String> refusal = new CompletableFuture<>();

  @SuppressWarnings("NullAway") // ZooKeeper takes null for no client
  public OrderRequest(Order order, long replica) {
    super(
        null,
        0,
        Tags.xid(Tags.PROVIDER, replica),
        OpCode.multi,
        RequestRecord.fromBytes(order.encode()),
        List.of());
    setOwner(ServerCnxn.me);
  }

  /** Completes when this replica has applied it: with why it has changed nothing, or with "". */
  public CompletableFuture<String> refusal() {
    return refusal;
  }
}
