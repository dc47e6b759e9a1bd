package org.apache.zookeeper.server;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.server.DataTree.ProcessTxnResult;
import org.apache.zookeeper.server.quorum.LeaderZooKeeperServer;
import org.apache.zookeeper.server.quorum.LearnerZooKeeperServer;
import org.apache.zookeeper.server.util.RequestPathMetricsCollector;
import org.apache.zookeeper.txn.CreateSessionTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.SharedTree;
import org.securekeeper.history.internal.tenants.Tags;
import org.securekeeper.host.internal.pipeline.Answerer;
import org.securekeeper.host.internal.tenants.Tenant;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * What one tenant's connections, and ZooKeeper's code that works for them, take for the whole
 * server. It has the tenant's tree, so no request has a way to name anything else. It has no
 * thread: sessions, zxids and the pipeline are the real server's.
 */
final class SecureKeeperTenantServer extends ZooKeeperServer {
  private static final int PASSWORD_SIZE = 16;

  /** Larger replies are not cached, since a cache outlasts their nodes. */
  private static final int CACHED_BYTES_MAX = 64 << 10;

  private final ZooKeeperServer real;
  private final SharedTree shared;
  private final Mount mount;
  private final Tenant tenant;
  private final Answerer answerer;
  private final SecureKeeperTenantWrites writes;
  private final SecureKeeperTenantReads reads;
  private final ResponseCache values = cache("getData");
  private final ResponseCache listings = cache("getChildren");

  SecureKeeperTenantServer(ZooKeeperServer real, SharedTree shared, Mount mount, Tenant tenant) {
    this.real = real;
    this.shared = shared;
    this.mount = mount;
    this.tenant = tenant;
    sessionTracker = real.getSessionTracker();

    setZKDatabase(new Data(real, mount));
    answerer = new Answerer(tenant::history, this, !(real instanceof LearnerZooKeeperServer));
    writes = new SecureKeeperTenantWrites(this, mount, tenant);
    reads = new SecureKeeperTenantReads(mount, tenant.usage());
  }

  private static final class Data extends ZKDatabase {
    private final ZooKeeperServer real;
    private final long shift;

    Data(ZooKeeperServer real, Mount mount) {
      super(real.getTxnLogFactory());
      this.real = real;
      this.shift = mount.shift();
      dataTree.shutdownWatcher();
      dataTree = mount.tree();
    }

    @Override
    public long getDataTreeLastProcessedZxid() {
      return real.getLastProcessedZxid() + shift;
    }
  }

  private static ResponseCache cache(String kind) {
    return new ResponseCache(ResponseCache.DEFAULT_RESPONSE_CACHE_SIZE, kind) {
      @Override
      public void put(String path, byte[] data, Stat stat) {
        if (path.length() + data.length <= CACHED_BYTES_MAX) {
          super.put(path, data, stat);
        }
      }
    };
  }

  Mount mount() {
    return mount;
  }

  Answerer answerer() {
    return answerer;
  }

  SecureKeeperTenantWrites writes() {
    return writes;
  }

  /** Stock would close the session's present connection before it has seen the password. */
  @Override
  public void processConnectRequest(ServerCnxn cnxn, ConnectRequest request)
      throws IOException, ClientCnxnLimitException {
    // A leader gets these only after it has begun to run.
    setServerCnxnFactory(real.getServerCnxnFactory());
    setSecureServerCnxnFactory(real.getSecureServerCnxnFactory());
    if (request.getLastZxidSeen() > getLastProcessedZxid()) {
      tenant.usage().warn("it has seen a later zxid than this replica has");
      throw new ServerCnxn.CloseRequestException(
          "The client has seen a later zxid", ServerCnxn.DisconnectReason.CLIENT_ZXID_AHEAD);
    }
    if (request.getSessionId() != 0 && !checkPasswd(request.getSessionId(), request.getPasswd())) {
      cnxn.disableRecv();
      finishSessionInit(cnxn, false);
      return;
    }
    request.setLastZxidSeen(0); // stock would compare it with the tenant's last transaction
    super.processConnectRequest(cnxn, request);
  }

  /** Stock's follows from the session's id and a public constant. */
  @Override
  byte[] generatePasswd(long session) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(mount.secret(), mac.getAlgorithm()));
      return Arrays.copyOf(mac.doFinal(new WireWriter().u64(session).toBytes()), PASSWORD_SIZE);
    } catch (GeneralSecurityException e) {
      throw new LinkageError("Every Java has HMAC with SHA-256", e);
    }
  }

  @Override
  protected boolean checkPasswd(long session, byte @Nullable [] password) {
    return session != 0 && MessageDigest.isEqual(password, generatePasswd(session));
  }

  @Override
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no identities
  long createSession(ServerCnxn cnxn, byte[] unused, int timeout) {
    long session = sessionTracker.createSession(timeout);
    cnxn.setSessionId(session);
    var body = RequestRecord.fromRecord(new CreateSessionTxn(timeout));
    submitRequest(new Request(cnxn, session, mount.number(), OpCode.createSession, body, null));
    return session;
  }

  /** A follower or observer asks the leader, and has this server finish once that has answered. */
  @Override
  protected void revalidateSession(ServerCnxn cnxn, long session, int timeout) throws IOException {
    if (real instanceof LearnerZooKeeperServer) {
      real.revalidateSession(cnxn, session, timeout);
      return;
    }
    super.revalidateSession(cnxn, session, timeout);
    try {
      if (real instanceof LeaderZooKeeperServer) {
        setOwner(session, ServerCnxn.me);
      }
    } catch (KeeperException.SessionExpiredException e) {
      // The client has just been told so.
    }
  }

  @Override
  public void processPacket(ServerCnxn cnxn, RequestHeader header, RequestRecord body)
      throws IOException {
    if (cnxn.getSessionId() == 0 || mount.hasEnded()) { // the session 0 is the provider's
      throw new RefusedException("the connection has no session");
    }
    super.processPacket(cnxn, header, body);
    ((SecureKeeperCnxn) cnxn).pace(header.getType() == OpCode.ping, reads.workOf(header.getType()));
    if (header.getType() == OpCode.auth || header.getType() == OpCode.sasl) {
      reads.boundIdentities(cnxn);
    }
  }

  @Override
  public void submitRequest(Request request) {
    boolean own = request.cnxn == null && request instanceof Errand;
    real.submitRequest(
        own ? ((Errand) request).withXid(Tags.xid(mount.number(), real.getServerId())) : request);
  }

  /** ZooKeeper's last processor calls it for each request, before it looks for a failure. */
  @Override
  public ProcessTxnResult processTxn(Request request) {
    TxnHeader header = request.getHdr();
    if (header == null) {
      reads.judge(request);
      return real.processTxn(request);
    }
    if (request.cnxn == null && header.getClientId() != 0) {
      tenant.usage().wroteElsewhere();
    }
    ProcessTxnResult[] result = new ProcessTxnResult[1];
    Record txn = request.getTxn();
    if (txn instanceof MultiTxn multi && request.type == OpCode.multi) {
      SecureKeeperCnxn.countParts(request, multi.getTxns().size());
    }
    shared.feedAndApply(
        header, txn, () -> result[0] = apply(request, header.getZxid() + mount.shift()));
    return result[0];
  }

  private ProcessTxnResult apply(Request request, long zxid) {
    synchronized (outstandingChanges) {
      ProcessTxnResult result = real.processTxn(request);
      while (!outstandingChanges.isEmpty() && outstandingChanges.peek().zxid <= zxid) {
        ChangeRecord done = outstandingChanges.remove();
        outstandingChangesForPath.remove(done.path, done);
      }
      writes.applied(zxid);
      return result;
    }
  }

  @Override
  public void checkQuota(String path, byte[] lastData, byte[] data, int type)
      throws KeeperException.QuotaExceededException {
    super.checkQuota(path, lastData, data, type);
    writes.grows(path, lastData, data, type);
  }

  @Override
  public long getZxid() {
    return real.getZxid() + mount.shift();
  }

  @Override
  long getNextZxid() {
    return real.getNextZxid() + mount.shift();
  }

  /** The tenant's own limit takes the place of the one that all would share. */
  @Override
  public boolean shouldThrottle(long outstanding) {
    return false;
  }

  @Override
  public ResponseCache getReadResponseCache() {
    return values;
  }

  @Override
  public ResponseCache getGetChildrenResponseCache() {
    return listings;
  }

  @Override
  public boolean isRunning() {
    return real.isRunning();
  }

  @Override
  public long getServerId() {
    return real.getServerId();
  }

  @Override
  public ServerStats serverStats() {
    return real.serverStats();
  }

  @Override
  public RequestPathMetricsCollector getRequestPathMetricsCollector() {
    return real.getRequestPathMetricsCollector();
  }

  @Override
  public int getMinSessionTimeout() {
    return real.getMinSessionTimeout();
  }

  @Override
  public int getMaxSessionTimeout() {
    return real.getMaxSessionTimeout();
  }

  @Override
  public void incInProcess() {
    real.incInProcess();
  }

  @Override
  public void decInProcess() {
    real.decInProcess();
  }
}
