package org.securekeeper.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ConnectRequest;
import org.securekeeper.kit.RawClient;

/** What a client without TLS sends to a port on loopback. */
final class Plaintext {
  private Plaintext() {}

  static byte[] framed(Record record) {
    byte[] bytes = RawClient.encode(record);
    return ByteBuffer.allocate(4 + bytes.length).putInt(bytes.length).put(bytes).array();
  }

  static byte[] connectRequest(int timeoutMillis) {
    return framed(new ConnectRequest(0, 0, timeoutMillis, 0, new byte[16], false));
  }

  static Socket send(int port, byte[] bytes) throws IOException {
    Socket socket = new Socket("127.0.0.1", port);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(bytes);
    return socket;
  }

  /** As {@code echo WORD | nc -N} does it. A refusal gives no text. */
  static String word(int port, String word) throws IOException {
    try (Socket socket = send(port, (word + "\n").getBytes(US_ASCII))) {
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    } catch (SocketException reset) {
      return "";
    }
  }
}
