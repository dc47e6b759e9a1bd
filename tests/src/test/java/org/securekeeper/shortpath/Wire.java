package org.securekeeper.shortpath;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.kit.RawClient.encode;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.RawClient;

/** A session that sees replies and events in the order of the wire. Each node holds a number. */
final class Wire implements AutoCloseable {
  record Message(ReplyHeader header, byte[] bytes) {
    boolean isEvent() {
      return header.getXid() == -1;
    }

    <T extends Record> T body(T empty) throws IOException {
      assertThat(header.getErr()).isZero();
      return decode(bytes, new ReplyHeader(), empty);
    }

    int number() throws IOException {
      return ByteBuffer.wrap(body(new GetDataResponse()).getData()).getInt();
    }
  }

  private final RawClient client;
  private final ConnectResponse session;
  private int xid;

  private Wire(Ensemble ensemble, int replica, ConnectRequest request) throws Exception {
    client = new RawClient(ensemble.credentials().sslContext(true), ensemble.port(replica));
    client.send(encode(request));
    session = decode(client.receive(), new ConnectResponse());
    assertThat(session.getSessionId()).isNotZero();
  }

  Wire(Ensemble ensemble, int replica, int timeoutMillis) throws Exception {
    this(ensemble, replica, new ConnectRequest(0, 0, timeoutMillis, 0, new byte[16], false));
  }

  Wire(Ensemble ensemble, int replica) throws Exception {
    this(ensemble, replica, 120_000);
  }

  /** The same session, over another connection. */
  Wire moveTo(Ensemble ensemble, int replica) throws Exception {
    return new Wire(
        ensemble,
        replica,
        new ConnectRequest(0, 0, 120_000, session.getSessionId(), session.getPasswd(), false));
  }

  static byte[] data(int number, int size) {
    return ByteBuffer.allocate(size).putInt(number).array();
  }

  /** Returns the request's xid. */
  int send(int opcode, Record body) throws IOException {
    client.send(encode(new RequestHeader(++xid, opcode), body));
    return xid;
  }

  Message receive() throws IOException {
    byte[] bytes = client.receive();
    if (bytes == null) {
      throw new EOFException("the server closed the connection");
    }
    return new Message(decode(bytes, new ReplyHeader()), bytes);
  }

  Message call(int opcode, Record body) throws IOException {
    int sent = send(opcode, body);
    Message reply = receive();
    assertThat(reply.header().getXid()).isEqualTo(sent);
    return reply;
  }

  void create(String path, int size, int mode) throws IOException {
    var request = new CreateRequest(path, data(0, size), OPEN_ACL_UNSAFE, mode);
    assertThat(call(OpCode.create, request).header().getErr()).isZero();
  }

  void set(String path, int number) throws IOException {
    var request = new SetDataRequest(path, data(number, 4), -1);
    assertThat(call(OpCode.setData, request).header().getErr()).isZero();
  }

  Message get(String path) throws IOException {
    return call(OpCode.getData, new GetDataRequest(path, false));
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
