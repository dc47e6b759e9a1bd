package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.kit.RawClient.encode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.ExistsResponse;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.SyncRequest;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.WireReader;

/** One connection to a verified deployment. Each method that asks returns what the host gets. */
final class Client {
  static final String OK = "ok";

  final Connection connection;

  /** The intent in front of the connect request. */
  final Intent open;

  /** The id that the client asks for, or that the host is going to give it. */
  final long session;

  /** As the client was told. */
  byte[] password;

  /** The header of the last reply that the client got. */
  final ReplyHeader header = new ReplyHeader();

  /** Sends the connect request: to resume {@code session}, if there is a {@code password}. */
  Client(Connection connection, long session, byte[] password) throws IOException {
    this.connection = connection;
    this.session = session;
    this.password = password;
    ConnectRequest request =
        password == null
            ? new ConnectRequest(0, 0, 30_000, 0, new byte[16], false)
            : new ConnectRequest(0, 0, 30_000, session, password, false);
    connection.send(FrameType.TLS, connection.records(Connection.sized(encode(request))));
    open = Intent.behind(Arrays.copyOfRange(connection.hostGot(), 4, 4 + Intent.OPEN_SIZE));
  }

  /** What the client makes of the reply to its connect request. */
  String gets(Reply reply) throws IOException {
    byte[] got = connection.tell(reply.bytes(null));
    if (got.length == 0) {
      return "closed " + connection.failure;
    }
    ConnectResponse response = decode(got, new ConnectResponse());
    password = response.getPasswd();
    return response.getTimeOut() > 0 ? OK : "expired"; // as ZooKeeper's Java client decides
  }

  Asked ask(int opcode, Record... body) throws IOException {
    return Asked.of(this, connection.ask(opcode, body));
  }

  Asked ask(Op operation) throws IOException {
    return ask(operation.getType(), operation.toRequestRecord());
  }

  /** Any read that takes a path. The enclave drops a watch flag that the read does not have. */
  Asked read(int opcode, String path) throws IOException {
    return ask(opcode, new GetDataRequest(path, false));
  }

  /** The write that logs a read, and then the read itself, unless that is denied. */
  List<Asked> askLogged(int opcode, Record body) throws IOException {
    connection.send(FrameType.TLS, connection.prepare(opcode, body));
    List<Asked> all = new ArrayList<>();
    for (byte[] message : WireReader.split(connection.hostGot(), 2)) {
      all.add(Asked.of(this, message));
    }
    return all;
  }

  Asked get(String path) throws IOException {
    return read(OpCode.getData, path);
  }

  Asked sync() throws IOException {
    return ask(OpCode.sync, new SyncRequest("/"));
  }

  Asked multi(Op... operations) throws IOException {
    int opcode = operations[0].getKind() == Op.OpKind.READ ? OpCode.multiRead : OpCode.multi;
    return ask(opcode, new MultiOperationRecord(List.of(operations)));
  }

  /**
   * The host sends a reply. Returns "closed" and the enclave's reason if the client gets not one
   * byte of it, "error" and its code, what it shows in a few words, or else {@link #OK}.
   */
  String hear(int opcode, byte[] reply) throws IOException {
    byte[] got = connection.tell(reply);
    if (got.length == 0) {
      return "closed " + connection.failure;
    }
    decode(got, header);
    if (header.getErr() != 0) {
      return "error " + Code.get(header.getErr());
    }
    byte[] body = Arrays.copyOfRange(got, 16, got.length);
    return switch (opcode) {
      case OpCode.getData -> new String(read(body, new GetDataResponse()).getData(), UTF_8);
      case OpCode.exists -> "version " + read(body, new ExistsResponse()).getStat().getVersion();
      case OpCode.getChildren, OpCode.getChildren2, OpCode.getEphemerals ->
          new TreeSet<>(read(body, new GetChildrenResponse()).getChildren()).toString();
      case OpCode.getAllChildrenNumber ->
          "count " + read(body, new GetAllChildrenNumberResponse()).getTotalNumber();
      case OpCode.create -> read(body, new CreateResponse()).getPath();
      case OpCode.multi, OpCode.multiRead ->
          read(body, new MultiResponse()).getResultList().stream()
              .map(Client::describe)
              .toList()
              .toString();
      default -> OK;
    };
  }

  private static <T extends Record> T read(byte[] body, T record) throws IOException {
    return decode(body, record);
  }

  private static String describe(OpResult result) {
    if (result instanceof OpResult.GetDataResult read) {
      return new String(read.getData(), UTF_8);
    }
    return result instanceof OpResult.ErrorResult failed
        ? "error " + Code.get(failed.getErr())
        : OK;
  }
}
