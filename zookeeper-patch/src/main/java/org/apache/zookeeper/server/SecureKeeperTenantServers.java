package org.apache.zookeeper.server;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.DeleteContainerRequest;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.quorum.LearnerZooKeeperServer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.SharedTree;
import org.securekeeper.history.internal.tenants.Tags;
import org.securekeeper.host.internal.pipeline.Answerer;
import org.securekeeper.host.internal.pipeline.Answers;
import org.securekeeper.host.internal.pipeline.Caller;
import org.securekeeper.host.internal.tenants.OrderRequest;
import org.securekeeper.host.internal.tenants.Serving;
import org.securekeeper.host.internal.tenants.Tenant;
import org.securekeeper.host.internal.tenants.Tenants;

/**
 * The last processor of a shared ensemble's server. It has a server for each tenant that has needed
 * one, and hands each request to the right one.
 */
final class SecureKeeperTenantServers extends FinalRequestProcessor implements Answers, Serving {
  /** The most writes whose replies wait for each other. */
  private static final int WRITES_A_FLUSH = 64;

  private final ZooKeeperServer real;
  private final Tenants tenants;
  private final Map<Mount, SecureKeeperTenantServer> servers = new ConcurrentHashMap<>();

  /** For orders, and for what a tenant or session has left behind. */
  private final Answerer nobodys;

  private final Object stopping = new Object();
  private volatile boolean stopped;
  private volatile boolean started;

  // These two belong to the one thread that applies writes.
  private final Set<Answerer> unflushed = new HashSet<>();
  private int writes;

  SecureKeeperTenantServers(ZooKeeperServer real, Tenants tenants) {
    super(real); // a leader insists on that class, though none of its code runs
    this.real = real;
    this.tenants = tenants;
    this.nobodys = new Answerer(real, false, null);
    tenants.serve(this);
  }

  /** The real server has its processors. */
  void start() {
    started = true;
  }

  SharedTree tree() {
    return (SharedTree) real.getZKDatabase().getDataTree();
  }

  /** Null if the mount has ended, or if this replica cannot serve it. */
  @Nullable SecureKeeperTenantServer find(@Nullable Mount mount) {
    if (mount == null || mount.hasEnded()) {
      return null;
    }
    SecureKeeperTenantServer known = servers.get(mount);
    Tenant tenant = known == null ? tenants.of(mount) : null;
    return tenant == null
        ? known
        : servers.computeIfAbsent(
            mount, same -> new SecureKeeperTenantServer(real, tree(), mount, tenant));
  }

  @Override
  public @Nullable ZooKeeperServer serverOf(Mount mount) {
    return find(mount);
  }

  private static SecureKeeperTenantServer ofClient(Request request) {
    return (SecureKeeperTenantServer) request.cnxn.zkServer;
  }

  @Override
  public void processRequest(Request request) {
    if (request.getHdr() == null) {
      (request.cnxn == null ? nobodys : ofClient(request).answerer()).processRequest(request);
      return;
    }
    synchronized (stopping) {
      if (!stopped) {
        write(request);
      }
    }
    if (++writes == WRITES_A_FLUSH) {
      flush();
    }
  }

  private void write(Request request) {
    SecureKeeperTenantServer server = find(tree().mountOf(request.getHdr()));
    if (request.cnxn != null && server == null && request.getHdr().getType() != OpCode.error) {
      request.cnxn.close(ServerCnxn.DisconnectReason.SERVER_SHUTDOWN); // its mount has ended
    }
    Answerer answerer =
        request.cnxn != null
            ? ofClient(request).answerer()
            : server != null ? server.answerer() : nobodys;
    answerer.processRequest(request);
    unflushed.add(answerer);
    if (request instanceof OrderRequest order) {
      order.refusal().complete(tree().refusal());
    }
  }

  @Override
  public void flush() {
    unflushed.forEach(Answerer::flush);
    unflushed.clear();
    writes = 0;
  }

  @Override
  public ZKDatabase dataFor(Request request) {
    return ofClient(request).getZKDatabase();
  }

  @Override
  public boolean read(Request request, Caller caller) {
    return !stopped && ofClient(request).answerer().read(request, caller);
  }

  @Override
  public void stopReads() {
    synchronized (stopping) {
      stopped = true;
    }
    servers.values().forEach(server -> server.answerer().stopReads());
  }

  @Override
  public void shutdown() {}

  @Override
  public boolean isRunning() {
    return started && !stopped && real.isRunning();
  }

  @Override
  public String role() {
    return real.getState();
  }

  @Override
  public long replicaId() {
    return real.getServerId();
  }

  @Override
  public void submit(Request request) {
    real.submitRequest(request);
  }

  @Override
  public void tick() {
    servers.keySet().removeIf(Mount::hasEnded);
    if (!(real instanceof LearnerZooKeeperServer)) {
      tree().mounts().all().forEach(this::expireNodes);
    }
  }

  @SuppressWarnings("NullAway") // ZooKeeper takes null for no client and no identities
  private void expireNodes(Mount mount) {
    SecureKeeperTenantServer server = mount.tree().nodes() == 0 ? null : find(mount);
    for (String path : server == null ? List.<String>of() : server.writes().expired()) {
      var body = RequestRecord.fromRecord(new DeleteContainerRequest(path));
      submit(
          new Request(
              null, 0, Tags.xid(mount.number(), replicaId()), OpCode.deleteContainer, body, null));
    }
  }
}
