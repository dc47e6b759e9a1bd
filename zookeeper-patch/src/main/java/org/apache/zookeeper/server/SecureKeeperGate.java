package org.apache.zookeeper.server;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.DeleteContainerRequest;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.common.Time;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.txn.CreateContainerTxn;
import org.apache.zookeeper.txn.CreateTTLTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.Txn;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Register;
import org.securekeeper.host.internal.connection.RecordWriter;
import org.securekeeper.host.internal.pipeline.Preparer;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.host.internal.verified.Questions;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.IntentType;

/**
 * Prepares the writes of a verified deployment, so that no ledger ever halts on one. It refuses an
 * intent that the ledger would, and puts any other in an envelope with its transaction. It also
 * keeps ZooKeeper's view of the writes under way exact, where stock lets that differ from the tree.
 */
final class SecureKeeperGate extends Preparer {
  /** ZooKeeper closes a connection that gets this error, and its client tries again. */
  private static final Code REFUSED = Code.SESSIONMOVED;

  /** Takes the place of the next processor for stock's code, since the gate passes requests on. */
  record Stop(RequestProcessor next) implements RequestProcessor {
    @Override
    public void processRequest(Request request) {}

    @Override
    public void shutdown() {
      next.shutdown();
    }
  }

  private final ZooKeeperServer server;
  private final RequestProcessor next;
  private final VerifiedHistory history;

  /** As it will be when all that has been prepared is applied. */
  private final Register register;

  private final SecureKeeperKeptEphemerals keptEphemerals;

  /** Of the write that is being prepared. */
  private Set<String> keptPaths = Set.of();

  /** Every transaction that {@code server} has must be applied. */
  SecureKeeperGate(
      ZooKeeperServer server, RequestProcessor next, Ahead forecast, VerifiedHistory history) {
    super(server, new Stop(next), forecast);
    this.server = server;
    this.next = next;
    this.history = history;
    this.register = history.books().register();
    this.keptEphemerals = new SecureKeeperKeptEphemerals(server, history.books());
  }

  @Override
  protected void pRequest(Request request) throws RequestProcessorException {
    byte[] body = Questions.isWrite(request.type) ? request.readRequestBytes() : null;
    if (body == null || body.length == 0) { // a write without a body fails by itself
      super.pRequest(request);
      if (request.getHdr() != null && register.isExpiry(request.getHdr())) {
        register.acceptExpiry(request.getHdr());
        keptEphemerals.ended(request.sessionId);
      }
    } else {
      prepareIntent(request, body);
    }
    next.processRequest(request);
  }

  private void prepareIntent(Request request, byte[] body) throws RequestProcessorException {
    Intent intent = Intent.behind(body);
    Code refusal = intent == null ? REFUSED : refusalOf(request, intent);
    if (intent == null || refusal != Code.OK) {
      prepareAlone(request, refusal);
      return;
    }
    if (Errand.isErrand(request, body)) {
      Code ordered = Code.get(Errand.orderedError(body));
      prepareAlone(request, ordered == Code.OK ? checkSession(request) : ordered);
    } else {
      long before = server.getZxid();
      keptPaths = intent.keptPaths();
      super.pRequest(request);
      if (request.zxid == before) { // stock uses the last zxid again if its parser throws
        prepareAlone(request, Code.MARSHALLINGERROR);
      }
      if (request.getException() != null || request.getHdr().getType() == OpCode.error) {
        forgetChangesOf(request);
      }
    }
    register.accept(request.getHdr(), intent);
    wrap(request, intent);
  }

  private Code refusalOf(Request request, Intent intent) {
    Bookkeeper books = history.books();
    if (books.halt() != null
        || books.backlog().unproved() > history.unprovedMax()
        || (request.sessionId != 0 && history.isArchiveFull())
        || register.isBelowFloor(intent)) {
      return REFUSED;
    }
    if (!register.fits(request.sessionId, intent)) {
      return intent.type() == IntentType.RESUME ? Code.SESSIONEXPIRED : REFUSED;
    }
    if (register.isOvertaken(request.sessionId, intent)) {
      return REFUSED;
    }
    return intent.isWrite() ? Code.OK : checkSession(request);
  }

  private Code checkSession(Request request) {
    try {
      if (request.sessionId != 0) {
        server.sessionTracker.checkSession(request.sessionId, request.getOwner());
      }
      return Code.OK;
    } catch (KeeperException e) {
      return e.code();
    }
  }

  /** Makes it a transaction that changes no node. */
  private void prepareAlone(Request request, Code outcome) {
    boolean succeeds = outcome == Code.OK;
    request.zxid = server.getNextZxid();
    request.setHdr(header(request, request.zxid, succeeds ? OpCode.multi : OpCode.error));
    request.setTxn(succeeds ? new MultiTxn(List.of()) : new ErrorTxn(outcome.intValue()));
  }

  private static TxnHeader header(Request request, long zxid, int type) {
    return new TxnHeader(request.sessionId, request.cxid, zxid, Time.currentWallTime(), type);
  }

  private static void wrap(Request request, Intent intent) throws RequestProcessorException {
    int type = request.getHdr().getType();
    try {
      List<Txn> parts =
          request.getTxn() instanceof MultiTxn multi
              ? multi.getTxns()
              : List.of(new Txn(type, RecordWriter.serialize(request.getTxn())));
      request.setTxn(new Envelope(intent, type, parts).asMulti());
      request.getHdr().setType(OpCode.multi);
    } catch (IOException e) {
      throw new RequestProcessorException("Cannot write a transaction", e);
    }
  }

  /**
   * Stock takes a failed multi back only in part if it made a sequential node, and not at all if it
   * was malformed. Later writes could then succeed on nodes that do not exist.
   */
  @SuppressWarnings("NullAway") // a failure has no digest
  private void forgetChangesOf(Request request) {
    if (request.type == OpCode.multi) {
      request.setTxnDigest(null);
      synchronized (server.outstandingChanges) {
        server.outstandingChanges.removeIf(change -> change.zxid == request.getHdr().getZxid());
        server.outstandingChangesForPath.clear();
        server.outstandingChanges.forEach(
            change -> server.outstandingChangesForPath.put(change.path, change));
      }
    }
  }

  @Override
  protected void pRequest2Txn(int type, long zxid, Request request, Record record)
      throws KeeperException, IOException, RequestProcessorException {
    if (request.getHdr() == null) { // without one, a failure would leave a gap in the zxids
      request.setHdr(header(request, zxid, type));
    }
    boolean creates = record instanceof CreateRequest || record instanceof CreateTTLRequest;
    if (creates ? !mayCreate(record, request.sessionId) : !mayWrite(record)) {
      throw new KeeperException.QuotaExceededException();
    }
    if (record instanceof DeleteContainerRequest container && !mayExpire(container.getPath())) {
      throw new KeeperException.BadVersionException();
    }
    super.pRequest2Txn(type, zxid, request, record);
    if (creates) {
      correct(request.getTxn(), request.sessionId);
    }
  }

  /** A list of versions goes on even where the policy no longer keeps them. */
  private boolean mayCreate(Record record, long session) {
    String path =
        record instanceof CreateRequest plain
            ? plain.getPath()
            : ((CreateTTLRequest) record).getPath();
    int mode =
        record instanceof CreateRequest plain
            ? plain.getFlags()
            : ((CreateTTLRequest) record).getFlags();
    boolean ephemeral =
        mode == CreateMode.EPHEMERAL.toFlag() || mode == CreateMode.EPHEMERAL_SEQUENTIAL.toFlag();
    boolean kept =
        ephemeral && path != null && (keptPaths.contains(path) || keptEphemerals.hasList(path));
    return !isFull() && (!kept || keptEphemerals.admits(session, path));
  }

  /** A list of versions takes as much room in the ledger as a node does. */
  private boolean mayWrite(Record record) {
    if (!(record instanceof SetDataRequest set)
        || set.getPath() == null
        || !keptPaths.contains(set.getPath())
        || keptEphemerals.hasList(set.getPath())) {
      return true;
    }
    StatPersisted stat = SecureKeeperInternals.statUnderWay(server, set.getPath());
    long owner = stat == null ? 0 : stat.getEphemeralOwner();
    return !isFull()
        && (!register.sessions().containsKey(owner) || keptEphemerals.admits(owner, set.getPath()));
  }

  private boolean isFull() {
    // ZooKeeper counts the root twice.
    int nodes = server.getZKDatabase().getNodeCount() - 1 + history.books().kept().size();
    synchronized (server.outstandingChanges) {
      int underWay = server.outstandingChanges.size();
      return nodes + underWay >= history.nodesMax()
          && nodes + growthUnderWay() >= history.nodesMax();
    }
  }

  private long growthUnderWay() {
    return server.outstandingChangesForPath.values().stream()
        .filter(
            change -> change.stat != null && server.getZKDatabase().getNode(change.path) == null)
        .count();
  }

  /** The node may have been deleted, and made again as a plain one, since it was chosen. */
  private boolean mayExpire(String path) {
    StatPersisted stat = SecureKeeperInternals.statUnderWay(server, path);
    return history.books().halt() == null && (stat == null || stat.getEphemeralOwner() != 0);
  }

  /** The tree takes a node's kind from the opcode, not the mode, and its counter does not wrap. */
  private void correct(Record created, long session) {
    String path;
    long owner;
    if (created instanceof CreateTxn plain) {
      path = plain.getPath();
      owner = plain.getEphemeral() ? session : 0;
    } else if (created instanceof CreateContainerTxn container) {
      path = container.getPath();
      owner = EphemeralType.CONTAINER_EPHEMERAL_OWNER;
    } else {
      path = ((CreateTTLTxn) created).getPath();
      owner = EphemeralType.TTL.toEphemeralOwner(((CreateTTLTxn) created).getTtl());
    }
    synchronized (server.outstandingChanges) {
      statOf(path).setEphemeralOwner(owner);
      StatPersisted parent = statOf(path.substring(0, path.lastIndexOf('/')));
      if (parent.getCversion() == Integer.MIN_VALUE) {
        parent.setCversion(Integer.MAX_VALUE);
      }
    }
  }

  private StatPersisted statOf(String changed) {
    return Objects.requireNonNull(server.outstandingChangesForPath.get(changed)).stat;
  }
}
