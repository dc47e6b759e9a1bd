package org.securekeeper.lying;

import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.kit.RawClient.encode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SyncRequest;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * A request as the host of a verified deployment has it.
 *
 * @param body with the intent at its end, if it writes
 */
record Asked(Client client, int xid, int opcode, byte[] body) {
  /** {@code message} starts with its header. */
  static Asked of(Client client, byte[] message) throws IOException {
    RequestHeader header = decode(message, new RequestHeader());
    return new Asked(
        client, header.getXid(), header.getType(), Arrays.copyOfRange(message, 8, message.length));
  }

  Intent intent() {
    return Intent.behind(body);
  }

  /** The stored path of a request that starts with one. */
  String path() throws IOException {
    SyncRequest first = decode(body, new SyncRequest());
    return first.getPath();
  }

  /** The operations of a write, or of a multi, with their stored paths and payloads. */
  List<Op> operations() throws IOException {
    WireWriter list = new WireWriter();
    if (opcode == OpCode.sync) {
      return List.of();
    } else if (opcode == OpCode.multi || opcode == OpCode.multiRead) {
      list.bytes(body);
    } else {
      list.bytes(encode(new MultiHeader(opcode, false, -1)))
          .bytes(Arrays.copyOf(body, body.length - intent().asTrailer().length))
          .bytes(encode(new MultiHeader(-1, true, -1)));
    }
    List<Op> all = new ArrayList<>();
    MultiOperationRecord parsed = decode(list.toBytes(), new MultiOperationRecord());
    parsed.forEach(all::add);
    return all;
  }

  /** What the client makes of {@code reply}: see {@link Client#hear}. */
  String gets(Reply reply) throws IOException {
    return client.hear(opcode, reply.bytes(new ReplyHeader(xid, 0, reply.error())));
  }
}
