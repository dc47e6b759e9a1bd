package org.apache.zookeeper.server;

import java.util.ArrayList;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.server.RequestProcessor.RequestProcessorException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.Order;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Forecast;
import org.securekeeper.host.internal.pipeline.Preparer;
import org.securekeeper.host.internal.pipeline.Reads;
import org.securekeeper.host.internal.tenants.Expiries;
import org.securekeeper.host.internal.tenants.Growth;
import org.securekeeper.host.internal.tenants.Tenant;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/**
 * Prepares one tenant's writes on the leader, by ZooKeeper's own code or through a gate, and within
 * the tenant's limits. One thread at a time prepares.
 */
final class SecureKeeperTenantWrites implements Preparer.Guard {
  /** What the entries of the scheme "auth" may add to a write, and to each of its operations. */
  private static final long IMPLIED_BYTES = 128 << 10;

  private static final long IMPLIED_BYTES_AN_OPERATION = 512;

  /** At least this many bytes of a verified tenant's transactions come between two seals. */
  private static final long SEAL_BYTES = 4 << 20;

  /** What a transaction takes in a replica that cannot apply it yet, beside its own bytes. */
  private static final int WAITING_OVERHEAD = 128;

  private static final RequestProcessor NOWHERE =
      new RequestProcessor() {
        @Override
        public void processRequest(Request request) {}

        @Override
        public void shutdown() {}
      };

  private final ZooKeeperServer server;
  private final Mount mount;
  private final Tenant tenant;
  private final Growth growth;
  private final Expiries expiries = new Expiries();
  private @Nullable Forecast forecast;
  private @Nullable PrepRequestProcessor plain;
  private @Nullable PrepRequestProcessor gate;

  /** The last zxid that may bear on a ledger, and that no gate has seen. */
  private long lastUngated;

  private long untilSeal;

  /** Of the request that is being prepared. */
  private long impliedBytesLeft;

  // These are of the operation that is being prepared.
  private int moreNodes;
  private long moreBytes;

  SecureKeeperTenantWrites(ZooKeeperServer server, Mount mount, Tenant tenant) {
    this.server = server;
    this.mount = mount;
    this.tenant = tenant;
    this.growth = new Growth(mount, tenant.usage());
  }

  Deployment deployment() {
    return tenant.deployment();
  }

  Preparer.Ahead forecast() {
    if (forecast == null && deployment().hasKeys()) {
      forecast =
          new Forecast(
              deployment().counter(), path -> SecureKeeperInternals.nextNumberUnder(server, path));
    }
    return forecast == null ? Preparer.Ahead.NONE : forecast;
  }

  /**
   * Gives the request a header with the tenant's zxid, unless it returns false. That is if the
   * tenant is verified, and this replica cannot tell what its ledger would accept.
   */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no digest
  boolean prepare(Request request) throws RequestProcessorException {
    PrepRequestProcessor preparer =
        request.type == OpCode.createSession ? plain() : preparerFor(request);
    if (preparer == null) {
      if (request.type == OpCode.closeSession) {
        lastUngated = server.getZxid() + 1;
      } else {
        String why = tenant.problem();
        tenant
            .usage()
            .warn(
                "this replica is the leader, and "
                    + (why.isEmpty() ? "cannot follow its history yet" : why));
      }
      return false;
    }
    impliedBytesLeft = IMPLIED_BYTES;
    preparer.pRequest(request);
    if (request.getException() != null
        || request.getHdr() == null
        || request.getHdr().getType() == OpCode.error) {
      synchronized (server.outstandingChanges) {
        growth.failed(server.getZxid());
      }
    }
    if (request.type == OpCode.createSession) {
      request.setTxnDigest(null); // this replica's tree may be waiting for keys
    } else if (preparer.equals(plain)) {
      lastUngated = server.getZxid();
    }
    return true;
  }

  /** A verified connection starts with an errand, so a leader without keys knows it by that. */
  private @Nullable PrepRequestProcessor preparerFor(Request request) {
    VerifiedHistory history = tenant.history();
    if (history == null) {
      boolean errand =
          request.type == OpCode.multi && Errand.isErrand(request, request.readRequestBytes());
      return errand || mount.tree().isVerified() ? null : plain();
    }
    if (!mount.tree().isInStep()) {
      return null;
    }
    if (gate == null && lastUngated <= server.getLastProcessedZxid()) {
      gate = guarded(new SecureKeeperGate(server, NOWHERE, Preparer.Ahead.NONE, history));
    }
    return gate;
  }

  private PrepRequestProcessor plain() {
    if (plain == null) {
      plain = guarded(new Preparer(server, NOWHERE, Preparer.Ahead.NONE));
    }
    return plain;
  }

  private PrepRequestProcessor guarded(Preparer preparer) {
    preparer.setGuard(this);
    return preparer;
  }

  @Override
  public void before(Record operation, Request request) throws KeeperException {
    moreNodes = 0;
    moreBytes = 0;
    if (operation instanceof CreateRequest create) {
      moreBytes = sizeOf(create.getAcl(), request);
    } else if (operation instanceof CreateTTLRequest create) {
      moreBytes = sizeOf(create.getAcl(), request);
    } else if (operation instanceof SetACLRequest set) {
      long size = sizeOf(set.getAcl(), request);
      synchronized (server.outstandingChanges) {
        DataNode node = settled(set.getPath());
        moreBytes = size - (node == null ? 0 : TenantTree.sizeOf(mount.tree().getACL(node)));
        growth.require(0, moreBytes);
      }
    } else if (operation instanceof DeleteRequest delete) {
      DataNode node = settled(delete.getPath());
      moreNodes = -1;
      moreBytes = -Reads.bytesOfValue(node) - String.valueOf(delete.getPath()).length();
    }
  }

  /** Null if the node is absent, or if a write under way may have changed its size. */
  private @Nullable DataNode settled(@Nullable String path) {
    synchronized (server.outstandingChanges) {
      return path == null || server.outstandingChangesForPath.containsKey(path)
          ? null
          : mount.tree().getNode(path);
    }
  }

  /** An entry of the scheme "auth" stands for one for each of the client's identities. */
  private long sizeOf(@Nullable List<ACL> acl, Request request) throws KeeperException {
    List<ACL> all = new ArrayList<>();
    impliedBytesLeft += IMPLIED_BYTES_AN_OPERATION;
    for (ACL entry : acl == null ? List.<ACL>of() : acl) {
      if ("auth".equals(entry.getId().getScheme())) {
        List<ACL> implied = request.authInfo.stream().map(id -> new ACL(0, id)).toList();
        impliedBytesLeft -= TenantTree.sizeOf(implied);
        all.addAll(implied);
      } else {
        all.add(entry);
      }
      if (all.size() > Limit.ACL_ENTRIES_MAX || impliedBytesLeft < 0) {
        throw new KeeperException.InvalidACLException();
      }
    }
    return TenantTree.sizeOf(all);
  }

  /** ZooKeeper asks about its own quotas once all else about a create or setData is in order. */
  void grows(String path, byte @Nullable [] lastData, byte @Nullable [] data, int type)
      throws KeeperException.QuotaExceededException {
    moreNodes = type == OpCode.create ? 1 : 0;
    moreBytes +=
        (long) moreNodes * path.length()
            + (data == null ? 0 : data.length)
            - (lastData == null ? 0 : lastData.length);
    synchronized (server.outstandingChanges) {
      growth.require(moreNodes, moreBytes);
      if (type == OpCode.create) {
        growth.requireBearable(path);
      }
    }
  }

  @Override
  public void accepted(Record operation) {
    synchronized (server.outstandingChanges) {
      growth.prepared(server.getZxid(), moreNodes, moreBytes);
    }
  }

  /** Call it under the lock of the server's outstanding changes. */
  void applied(long zxid) {
    growth.applied(zxid);
  }

  /** The order to follow a transaction that has just been prepared, if one is due. */
  @Nullable Order sealAfter(Request request) {
    if (gate == null) {
      return null;
    }
    untilSeal -= WAITING_OVERHEAD + SecureKeeperInternals.bytesOf(request.getTxn());
    byte[] seal = untilSeal < 0 ? mount.tree().seal() : null;
    if (seal == null) {
      return null;
    }
    untilSeal = Math.max(SEAL_BYTES, 4L * seal.length);
    return new Order.PassSeal(mount.number(), seal);
  }

  /**
   * The containers and TTL nodes to delete now. An expiry has no intent, so a replica without keys
   * can tell that it is an entry only once a history has begun.
   */
  List<String> expired() {
    boolean known =
        deployment().hasKeys()
            && (tenant.history() == null ? !mount.tree().isVerified() : mount.tree().hasHistory());
    return known ? expiries.due(mount.tree()) : List.of();
  }
}
