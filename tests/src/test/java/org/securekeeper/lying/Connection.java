package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.kit.RawClient.encode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.securekeeper.protocol.FrameType;

/** Both ends of one connection through an entry enclave: a real TLS client, and the host. */
final class Connection {
  /** What the host has of a node. */
  record Stored(String path, byte[] data) {
    String name() {
      return path.substring(path.lastIndexOf('/') + 1);
    }
  }

  static final String INCONSISTENT = "error -3";

  /** Every TLS flight that the client has sent. */
  final List<byte[]> flights = new ArrayList<>();

  /** Why the enclave ended the connection, if it has. */
  String failure;

  /** What the client has made of an alert. */
  String alert;

  private final Host.Box enclave;
  private final int handle;
  private final SSLEngine client;
  private final ByteArrayOutputStream toHost = new ByteArrayOutputStream();
  private final ByteBuffer toClient = ByteBuffer.allocate(1 << 17);
  private final ByteBuffer unread = ByteBuffer.allocate(1 << 16);
  private int xid;

  /** {@code settings} is the body of the OPEN frame. */
  Connection(Host.Box enclave, int handle, SSLContext tls, byte[] settings) throws IOException {
    this.enclave = enclave;
    this.handle = handle;
    client = tls.createSSLEngine();
    client.setUseClientMode(true);
    send(FrameType.OPEN, settings);
  }

  static byte[] settings(Instant time) {
    return ByteBuffer.allocate(21)
        .putLong(time.getEpochSecond())
        .putInt(1 << 20)
        .putInt(5)
        .put("SHA1\0".getBytes(US_ASCII))
        .array();
  }

  /** The client's next records: its part of the handshake, or else {@code plain}. */
  byte[] records(byte[] plain) throws SSLException {
    ByteBuffer records = ByteBuffer.allocate(plain.length + (1 << 17));
    for (ByteBuffer rest = ByteBuffer.wrap(plain);
        client.wrap(rest, records).bytesProduced() > 0; ) {
      receive(ByteBuffer.allocate(0)); // what had to wait for this record
    }
    flights.add(Arrays.copyOf(records.array(), records.position()));
    return flights.get(flights.size() - 1);
  }

  private void runTasks() {
    for (Runnable task; (task = client.getDelegatedTask()) != null; ) {
      task.run();
    }
  }

  void send(int type, byte[] body) throws IOException {
    for (Host.Answer answer : enclave.send(type, handle, body)) {
      assertThat(answer.handle()).isEqualTo(handle);
      switch (answer.type()) {
        case FrameType.TLS -> receive(ByteBuffer.wrap(answer.body()));
        case FrameType.ZOOKEEPER -> toHost.writeBytes(answer.body());
        case FrameType.FAILED -> failure = answer.error();
        default -> assertThat(answer.type()).isIn(FrameType.NOTICE, FrameType.ESTABLISHED);
      }
    }
  }

  private void receive(ByteBuffer records) {
    unread.put(records).flip();
    try {
      while (client.unwrap(unread, toClient).bytesConsumed() > 0) {
        runTasks();
      }
    } catch (SSLException fatal) {
      alert = alert != null ? alert : fatal.getMessage();
      unread.position(unread.limit());
    }
    unread.compact();
  }

  /** Whose last record follows the client's certificate, and does not hold it. */
  Connection withTls12() {
    client.setEnabledProtocols(new String[] {"TLSv1.2"});
    return this;
  }

  /** On TLS 1.3, the client changes its key and asks the enclave to do the same. */
  Connection updateKeys() throws IOException {
    client.beginHandshake();
    return step();
  }

  /** One round trip of the handshake. */
  Connection step() throws IOException {
    send(FrameType.TLS, records(new byte[0]));
    return this;
  }

  Connection shakeHands() throws IOException {
    return step().step().step();
  }

  Connection startSession() throws IOException {
    assertThat(failure).isNull();
    send(
        FrameType.TLS,
        records(sized(encode(new ConnectRequest(0, 0, 30_000, 0, new byte[16], false)))));
    assertThat(hostGot()).isNotEmpty();
    assertThat(tell(new ConnectResponse(0, 30_000, 1, new byte[16], false))).isNotEmpty();
    return this;
  }

  static byte[] sized(byte[] message) {
    return ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array();
  }

  /** What has reached the host since the last call. */
  byte[] hostGot() {
    byte[] bytes = toHost.toByteArray();
    toHost.reset();
    return bytes;
  }

  /** The records of the client's next request, for the host to deliver as it likes. */
  byte[] prepare(int opcode, Record... body) throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    message.writeBytes(encode(new RequestHeader(++xid, opcode)));
    message.writeBytes(encode(body));
    return records(sized(message.toByteArray()));
  }

  /** Returns the request as the host gets it. */
  byte[] ask(int opcode, Record... body) throws IOException {
    send(FrameType.TLS, prepare(opcode, body));
    byte[] request = hostGot();
    return Arrays.copyOfRange(request, 4, request.length);
  }

  /** The host sends one message. Returns the one that the client gets, or no bytes. */
  byte[] tell(Record... message) throws IOException {
    return tell(encode(message));
  }

  byte[] tell(byte[] message) throws IOException {
    send(FrameType.ZOOKEEPER, sized(message));
    byte[] got =
        Arrays.copyOfRange(toClient.array(), Math.min(4, toClient.position()), toClient.position());
    toClient.clear();
    return got;
  }

  /** Of a reply to the latest request. */
  ReplyHeader header(int error) {
    return new ReplyHeader(xid, 0, error);
  }

  /** Answers the latest request. Returns what went wrong, or else fills {@code result}. */
  String answer(Record body, Record result) throws IOException {
    byte[] reply = tell(header(0), body);
    if (reply.length == 0) {
      return "closed " + failure;
    }
    int error = ((ReplyHeader) decode(reply, new ReplyHeader())).getErr();
    if (error != 0) {
      assertThat(reply).as("an error has no body").hasSize(16);
      return "error " + error;
    }
    decode(reply, new ReplyHeader(), result);
    return null;
  }

  /** The client asks for a create, and the host says that it failed. */
  Stored create(String path, String data, int mode) throws IOException {
    byte[] request =
        ask(OpCode.create, new CreateRequest(path, data.getBytes(UTF_8), OPEN_ACL_UNSAFE, mode));
    CreateRequest stored = decode(request, new RequestHeader(), new CreateRequest());
    tell(header(-110));
    return new Stored(stored.getPath(), stored.getData());
  }

  Stored create(String path, String data) throws IOException {
    return create(path, data, 0);
  }

  static GetDataResponse dataReply(byte[] stored) {
    Stat stat = new Stat();
    stat.setDataLength(stored == null ? 0 : Math.max(stored.length, 48));
    return new GetDataResponse(stored, stat);
  }

  /** What the client makes of {@code stored} as the data of {@code path}. */
  String read(String path, byte[] stored) throws IOException {
    ask(OpCode.getData, new GetDataRequest(path, false));
    GetDataResponse result = new GetDataResponse();
    String fault = answer(dataReply(stored), result);
    return fault != null ? fault : new String(result.getData(), UTF_8);
  }

  /** What the client makes of {@code stored} as the children of {@code path}. */
  String list(String path, String... stored) throws IOException {
    ask(OpCode.getChildren, new GetChildrenRequest(path, false));
    GetChildrenResponse result = new GetChildrenResponse();
    String fault = answer(new GetChildrenResponse(Arrays.asList(stored)), result);
    return fault != null ? fault : result.getChildren().toString();
  }
}
