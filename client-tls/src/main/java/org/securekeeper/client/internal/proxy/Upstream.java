package org.securekeeper.client.internal.proxy;

import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * A TLS connection to a replica that has begun to answer a client's greeting.
 *
 * @param socket what lies under {@code tls}. Closing it never blocks, unlike closing {@code tls}.
 * @param answer the bytes that have been read from {@code tls} so far
 */
record Upstream(Socket socket, SSLSocket tls, byte[] answer) {
  /** Of the answer to a request to connect: after its length and the protocol's version. */
  private static final int TIMEOUT_OFFSET = 8;

  private static final int SILENCE_MIN_MILLIS = 10_000;

  /** The certificate must name {@code address} as it was given: by its host name, if it has one. */
  static Upstream open(
      InetSocketAddress address, SSLContext context, Greeting greeting, int patienceMillis)
      throws IOException {
    Socket socket = new ReadToTheEnd();
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(patienceMillis);
      socket.connect(address, patienceMillis);
      SSLSocket tls =
          (SSLSocket)
              context
                  .getSocketFactory()
                  .createSocket(socket, address.getHostString(), address.getPort(), true);
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
      tls.startHandshake();
      tls.getOutputStream().write(greeting.bytes());
      int size = greeting.isWord() ? 1 : TIMEOUT_OFFSET + Integer.BYTES;
      byte[] answer = tls.getInputStream().readNBytes(size);
      if (answer.length < size) {
        throw new EOFException();
      }
      // A client pings several times in a session timeout, so a live replica is never silent so
      // long.
      long timeout = greeting.isWord() ? 0 : ByteBuffer.wrap(answer).getInt(TIMEOUT_OFFSET);
      socket.setSoTimeout(
          (int) Math.min(Integer.MAX_VALUE, Math.max(SILENCE_MIN_MILLIS, 2 * timeout)));
      return new Upstream(socket, tls, answer);
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /**
   * Leaves it to the reader to notice that the connection has ended. A replica that refuses a
   * certificate sends an alert and closes, and a write that failed first would hide that alert.
   */
  private static final class ReadToTheEnd extends Socket {
    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(byte[] bytes, int offset, int length) {
          try {
            out.write(bytes, offset, length);
          } catch (IOException ended) {
            // Every later write fails too, so the stream has no gap.
          }
        }
      };
    }
  }
}
