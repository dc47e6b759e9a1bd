package org.securekeeper.lying;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.ExistsResponse;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetDataResponse;
import org.apache.zookeeper.proto.SyncResponse;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.EphemeralType;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.history.internal.ledger.Applied;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Entries;
import org.securekeeper.history.internal.ledger.Envelope.Failure;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.Shows;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * ZooKeeper's own tree beside one incarnation of a real ledger. It makes honest replies, for a test
 * to pass on or to falsify. It checks nothing: the test says which writes succeed.
 */
final class Replica {
  static final Failure SUCCESS = new Failure(0, 0, 0);

  /** An entry, and what it does to a tree. */
  private record Commit(byte[] entry, Mutation change) {}

  private interface Mutation {
    Record applyTo(DataTree tree) throws Exception;
  }

  final DataTree tree = new DataTree();
  final Host.Box ledger;

  /** Of the last transaction. */
  long zxid;

  private final Host host;
  private final List<Commit> log = new ArrayList<>();
  private Applied last;

  /** Each entry with its effects, as the history has it. */
  final List<Archived> archive = new ArrayList<>();

  /** At the start of the era. */
  Replica(Host host) throws Exception {
    this.host = host;
    ledger = host.provisioned(Kind.COUNTER);
    ledger.ask(FrameType.RECORDS, records(tree));
    ledger.ask(FrameType.RESUME, host.owner.state.era().encode());
  }

  /** The body of a RECORDS frame, for a tree without sessions. */
  static byte[] records(DataTree tree) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Records records =
        new Records(
            new Ledger() {
              @Override
              public byte[] call(int frameType, byte[] body) {
                all.writeBytes(body);
                return new byte[0];
              }

              @Override
              public void close() {}
            });
    for (Deque<String> paths = new ArrayDeque<>(List.of("")); !paths.isEmpty(); ) {
      String path = paths.pop();
      DataNode node = tree.getNode(path);
      records.addNode(path, node.getData(), node.stat, node.getChildren().size());
      node.getChildren().forEach(child -> paths.push(path + "/" + child));
    }
    records.flush();
    return all.toByteArray();
  }

  /** Another incarnation, which has only the first {@code size} entries of this one. */
  Replica forkAt(int size) throws Exception {
    Replica fork = new Replica(host);
    fork.zxid = zxid;
    for (Commit commit : log.subList(0, size)) {
      fork.commit(commit.entry, commit.change);
    }
    return fork;
  }

  Replica fork() throws Exception {
    return forkAt(size());
  }

  int size() {
    return log.size();
  }

  Seal seal() {
    return last.seal();
  }

  Submission submission() {
    WireWriter digests = new WireWriter();
    archive.forEach(one -> digests.bytes(Sha256.of(one.entry())));
    return new Submission(
        last.checkpoint(), last.witnessMac(), new Backlog.Digests(0, digests.toBytes()), List.of());
  }

  Voucher vouch(Question... questions) throws IOException {
    return Voucher.of(ledger.ask(FrameType.VOUCH, Question.encode(List.of(questions))));
  }

  /** Of the next transaction. Its time differs from every other number in a Stat. */
  TxnHeader next(long session) {
    return new TxnHeader(session, 0, ++zxid, 1000 + zxid, OpCode.multi);
  }

  /** The next entry, for a host that says that {@code intent} has succeeded in that session. */
  byte[] entry(long session, Intent intent) {
    return Entries.of(next(session), intent, SUCCESS);
  }

  byte[] entry(Asked write) {
    return entry(write.client().session, write.intent());
  }

  /** The name of the error with which the ledger must halt at {@code entry}. */
  String refusal(byte[] entry) throws IOException {
    String error = ledger.refusal(FrameType.APPLY, entry);
    assertThat(ledger.refusal(FrameType.VOUCH, new byte[0])).as("it halts").isEqualTo("MISUSE");
    return error;
  }

  private Reply commit(byte[] entry, Mutation change) throws Exception {
    last = Applied.of(ledger.ask(FrameType.APPLY, entry));
    log.add(new Commit(entry, change));
    archive.add(
        new Archived(log.size(), last.checkpoint().head(), last.withEffects(entry), List.of()));
    return new Reply(0, change.applyTo(tree), last.voucher());
  }

  /** An entry that changes no node. */
  Reply commit(byte[] entry) throws Exception {
    return commit(entry, same -> null);
  }

  Reply open(Client client) throws Exception {
    Reply reply = commit(entry(client.session, client.open));
    byte[] fresh = ByteBuffer.allocate(16).order(LITTLE_ENDIAN).putLong(8, zxid).array();
    byte[] password = client.password == null ? fresh : client.password;
    return reply.saying(new ConnectResponse(0, 30_000, client.session, password, false));
  }

  /** Ends a session with its ephemerals. */
  void end(long session) throws Exception {
    TxnHeader header = next(session);
    expire(header, List.copyOf(tree.getEphemerals(session)));
  }

  void expire(TxnHeader header, List<String> paths) throws Exception {
    commit(
        Entries.expiring(header, paths),
        changed -> {
          for (String path : paths) {
            changed.deleteNode(path, header.getZxid());
          }
          return null;
        });
  }

  /** Commits {@code write} as a failure of its operation number {@code part}. */
  Reply fail(Asked write, Code code, int part) throws Exception {
    int told = Math.max(1, write.operations().size());
    Failure failure = new Failure(code.intValue(), part, told);
    Reply reply = commit(Entries.of(next(write.client().session), write.intent(), failure));
    MultiResponse parts = new MultiResponse();
    for (int i = 0; i < told; i++) {
      Code each = i < part ? Code.OK : i == part ? code : Code.RUNTIMEINCONSISTENCY;
      parts.add(new OpResult.ErrorResult(each.intValue()));
    }
    return write.opcode() == OpCode.multi ? reply.saying(parts) : reply.failing(code);
  }

  Reply succeed(Asked write) throws Exception {
    TxnHeader header = next(write.client().session);
    return commit(
        Entries.of(header, write.intent(), SUCCESS), changed -> execute(changed, header, write));
  }

  private Record execute(DataTree changed, TxnHeader header, Asked write) throws Exception {
    MultiResponse results = new MultiResponse();
    for (Op operation : write.operations()) {
      results.add(execute(changed, header, operation));
    }
    OpResult first = results.size() > 0 ? results.getResultList().get(0) : null;
    return switch (write.opcode()) {
      case OpCode.multi -> results;
      case OpCode.sync -> new SyncResponse(write.path());
      case OpCode.setData -> new SetDataResponse(((OpResult.SetDataResult) first).getStat());
      case OpCode.create -> new CreateResponse(((OpResult.CreateResult) first).getPath());
      case OpCode.createContainer -> {
        String path = ((OpResult.CreateResult) first).getPath();
        yield new Create2Response(path, changed.statNode(path, null));
      }
      default -> null;
    };
  }

  private OpResult execute(DataTree changed, TxnHeader header, Op operation) throws Exception {
    String path = operation.getPath();
    if (operation.toRequestRecord() instanceof CreateRequest create) {
      return new OpResult.CreateResult(create(changed, header, create));
    } else if (operation.toRequestRecord() instanceof SetDataRequest set) {
      int version = changed.statNode(path, null).getVersion() + 1;
      return new OpResult.SetDataResult(
          changed.setData(path, set.getData(), version, header.getZxid(), header.getTime()));
    } else if (operation.getType() == OpCode.delete) {
      changed.deleteNode(path, header.getZxid());
      return new OpResult.DeleteResult();
    }
    return new OpResult.CheckResult();
  }

  private String create(DataTree changed, TxnHeader header, CreateRequest create) throws Exception {
    CreateMode mode = CreateMode.fromFlag(create.getFlags());
    Stored node = new Stored(create.getPath(), create.getData());
    if (mode.isSequential()) {
      DataNode parent = changed.getNode(node.path().substring(0, node.path().lastIndexOf('/')));
      node = LyingHost.number(ledger, node, parent.stat.getCversion());
    }
    long lasting = mode.isContainer() ? EphemeralType.CONTAINER_EPHEMERAL_OWNER : 0;
    long owner = mode.isEphemeral() ? header.getClientId() : lasting;
    changed.createNode(
        node.path(), node.data(), OPEN_ACL_UNSAFE, owner, -1, header.getZxid(), header.getTime());
    return node.path();
  }

  /** The true answer to a read. */
  Reply look(Asked read) throws Exception {
    long session = read.client().session;
    if (read.opcode() == OpCode.getEphemerals) {
      List<String> paths = List.copyOf(tree.getEphemerals(session));
      return new Reply(0, new GetEphemeralsResponse(paths), vouch(Question.ofSession(session)));
    } else if (read.opcode() == OpCode.closeSession) {
      return new Reply(0, null, vouch(Question.ofSession(session)));
    } else if (read.opcode() == OpCode.multiRead) {
      return lookAtEach(read.operations());
    }
    String path = read.path();
    Voucher voucher = vouch(Question.ofNode(path, shows(read.opcode())));
    return tree.getNode(path) == null
        ? new Reply(Code.NONODE.intValue(), null, voucher)
        : new Reply(0, look(read.opcode(), path), voucher);
  }

  private static int shows(int opcode) {
    return switch (opcode) {
      case OpCode.getData -> Shows.DATA | Shows.STAT;
      case OpCode.getChildren -> Shows.MEMBERS;
      case OpCode.getChildren2 -> Shows.MEMBERS | Shows.STAT;
      case OpCode.getAllChildrenNumber -> Shows.COUNT;
      default -> Shows.STAT;
    };
  }

  private Record look(int opcode, String path) throws KeeperException {
    Stat stat = tree.statNode(path, null);
    List<String> children = tree.getChildren(path, null, null);
    return switch (opcode) {
      case OpCode.getData -> new GetDataResponse(tree.getNode(path).getData(), stat);
      case OpCode.getChildren -> new GetChildrenResponse(children);
      case OpCode.getChildren2 -> new GetChildren2Response(children, stat);
      case OpCode.getAllChildrenNumber ->
          new GetAllChildrenNumberResponse(tree.getAllChildrenNumber(path));
      case OpCode.getACL -> new GetACLResponse(OPEN_ACL_UNSAFE, stat);
      default -> new ExistsResponse(stat);
    };
  }

  /** Each must be a getData. */
  private Reply lookAtEach(List<Op> reads) throws Exception {
    MultiResponse results = new MultiResponse();
    List<Question> questions = new ArrayList<>();
    for (Op read : reads) {
      DataNode node = tree.getNode(read.getPath());
      results.add(
          node == null
              ? new OpResult.ErrorResult(Code.NONODE.intValue())
              : new OpResult.GetDataResult(node.getData(), tree.statNode(read.getPath(), null)));
      questions.add(Question.ofNode(read.getPath(), shows(OpCode.getData)));
    }
    return new Reply(0, results, vouch(questions.toArray(Question[]::new)));
  }
}
