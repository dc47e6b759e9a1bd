package org.apache.zookeeper.server;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.common.Time;
import org.apache.zookeeper.server.quorum.LeaderZooKeeperServer;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.Order;
import org.securekeeper.history.internal.tenants.Tags;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Preparer;
import org.securekeeper.host.internal.tenants.OrderRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares the writes of a shared ensemble. Each is prepared against its own tenant's tree, and
 * whatever happens there, it leaves here as a transaction with a zxid of its own.
 */
final class SecureKeeperSharedPreparer extends Preparer {
  private static final Logger LOG = LoggerFactory.getLogger(SecureKeeperSharedPreparer.class);

  /** Finds the tenant of a write, and has each tenant's sequential creates numbered together. */
  private static final class Routes implements Ahead {
    final SecureKeeperTenantServers servers;

    /** A follower can serve a session before this replica has applied its start. */
    final Map<Long, Mount> started = new HashMap<>();

    final Map<SecureKeeperTenantServer, List<Request>> creates = new HashMap<>();

    Routes(SecureKeeperTenantServers servers) {
      this.servers = servers;
    }

    @Nullable Mount mountOf(Request request) {
      Mount applied = servers.tree().mounts().of(request.sessionId, request.cxid, request.type);
      Mount mount = applied == null ? started.get(request.sessionId) : applied;
      return mount == null || mount.hasEnded() ? null : mount;
    }

    @Nullable SecureKeeperTenantServer of(Request request) {
      return servers.find(mountOf(request));
    }

    @Override
    public void numberAhead(List<Request> batch) {
      for (int i = 0; i < batch.size() && batch.size() > 1; i++) {
        Request request = batch.get(i);
        SecureKeeperTenantServer server =
            request.type == OpCode.create || request.type == OpCode.create2 ? of(request) : null;
        if (server != null) {
          creates.computeIfAbsent(server, same -> new ArrayList<>()).add(request);
        }
      }
      creates.forEach((server, own) -> server.writes().forecast().numberAhead(own));
    }

    @Override
    public void clear() {
      creates.keySet().forEach(server -> server.writes().forecast().clear());
      creates.clear();
    }
  }

  private final ZooKeeperServer real;
  private final RequestProcessor next;
  private final Routes routes;

  SecureKeeperSharedPreparer(
      ZooKeeperServer real, RequestProcessor next, SecureKeeperTenantServers servers) {
    this(real, next, new Routes(servers));
  }

  private SecureKeeperSharedPreparer(ZooKeeperServer real, RequestProcessor next, Routes routes) {
    super(real, next, routes);
    this.real = real;
    this.next = next;
    this.routes = routes;
  }

  @Override
  protected void pRequest(Request request) throws RequestProcessorException {
    if (!request.isQuorum()) {
      super.pRequest(request); // which only checks its session
      return;
    }
    long before = real.getZxid();
    SecureKeeperTenantServer server = routes.of(request);
    if (Tags.isOrder(request.sessionId, request.cxid)) {
      make(request, before, OpCode.multi, Order.asTransaction(request.readRequestBytes()));
    } else if (server == null || !prepare(request, server, before)) {
      fail(
          request,
          before,
          routes.mountOf(request) == null ? Code.SESSIONEXPIRED : Code.SYSTEMERROR);
    }
    if (request.type == OpCode.createSession && server != null) {
      routes.started.put(request.sessionId, server.mount());
    } else if (request.type == OpCode.closeSession) {
      routes.started.remove(request.sessionId);
    }
    request.zxid = real.getZxid();
    Order seal =
        server != null && real instanceof LeaderZooKeeperServer ? sealAfter(request, server) : null;
    next.processRequest(request);
    if (seal != null) {
      pRequest(new OrderRequest(seal, real.getServerId()));
    }
  }

  private static @Nullable Order sealAfter(Request request, SecureKeeperTenantServer server) {
    try {
      return server.writes().sealAfter(request);
    } catch (RuntimeException e) {
      LOG.error("Cannot seal the tree of the tenant {}", server.mount().terms().name(), e);
      return null;
    }
  }

  /** Stock uses the last zxid again for a write that it cannot parse, which can stall a quorum. */
  private boolean prepare(Request request, SecureKeeperTenantServer server, long before)
      throws RequestProcessorException {
    Deployment.prepareFor(server.writes().deployment());
    try {
      if (!server.writes().prepare(request)) {
        return false;
      }
    } catch (RuntimeException e) {
      LOG.error("Cannot prepare a write of the tenant {}", server.mount().terms().name(), e);
      return false;
    } finally {
      Deployment.prepareFor(null);
    }
    TxnHeader header = request.getHdr();
    if (header == null
        || real.getZxid() == before
        || (request.type == OpCode.closeSession && header.getType() == OpCode.error)) {
      fail(request, before, Code.MARSHALLINGERROR);
    } else {
      header.setZxid(real.getZxid());
    }
    return true;
  }

  /** A session ends all the same. Each tree knows its ephemerals when the time comes. */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no body
  private void fail(Request request, long before, Code why) {
    if (request.type == OpCode.closeSession) {
      real.getSessionTracker().setSessionClosing(request.sessionId);
      request.setException(null);
      make(
          request,
          before,
          OpCode.closeSession,
          ZooKeeperServer.isCloseSessionTxnEnabled() ? new CloseSessionTxn(List.of()) : null);
    } else {
      make(request, before, OpCode.error, new ErrorTxn(why.intValue()));
    }
  }

  @SuppressWarnings("NullAway") // and for no digest
  private void make(Request request, long before, int type, Record txn) {
    long zxid = real.getZxid() == before ? real.getNextZxid() : real.getZxid();
    request.setHdr(
        new TxnHeader(request.sessionId, request.cxid, zxid, Time.currentWallTime(), type));
    request.setTxn(txn);
    request.setTxnDigest(null);
  }
}
