package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;

/** Speaks ZooKeeper's wire protocol over TLS, with none of a library's own checks. */
public final class RawClient implements AutoCloseable {
  public final SSLSocket socket;
  private final DataInputStream input;
  private ConnectResponse session;

  public RawClient(SSLContext context, int port, String... protocols) throws IOException {
    socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    if (protocols.length > 0) {
      socket.setEnabledProtocols(protocols);
    }
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public static byte[] encode(Record... records) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    BinaryOutputArchive archive = BinaryOutputArchive.getArchive(bytes);
    try {
      for (Record record : records) {
        record.serialize(archive, "");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Fills each record in turn, and returns the last. */
  @SuppressWarnings("unchecked")
  public static <T extends Record> T decode(byte[] message, Record... records) throws IOException {
    BinaryInputArchive archive = BinaryInputArchive.getArchive(new ByteArrayInputStream(message));
    for (Record record : records) {
      record.deserialize(archive, "");
    }
    return (T) records[records.length - 1];
  }

  public ConnectResponse connect(long sessionId, byte[] password) throws IOException {
    send(encode(new ConnectRequest(0, 0, 120_000, sessionId, password, false)));
    byte[] reply = receive();
    if (reply == null) {
      throw new IOException("the server closed the connection");
    }
    session = decode(reply, new ConnectResponse());
    return session;
  }

  public ConnectResponse session() {
    return session;
  }

  public void send(byte[] message) throws IOException {
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array());
  }

  /** The next message, or null once the server has closed the connection. */
  public byte[] receive() throws SocketTimeoutException {
    try {
      byte[] message = new byte[input.readInt()];
      input.readFully(message);
      return message;
    } catch (SocketTimeoutException e) {
      throw e;
    } catch (IOException closed) {
      return null;
    }
  }

  /** The error code of the reply to one request. */
  public int call(int opcode, Record request) throws IOException {
    send(encode(new RequestHeader(1, opcode), request));
    return RawClient.<ReplyHeader>decode(receive(), new ReplyHeader()).getErr();
  }

  public String word(String word) throws IOException {
    socket.getOutputStream().write(word.getBytes(US_ASCII));
    return new String(input.readAllBytes(), US_ASCII);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
