package org.securekeeper.chaos;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.securekeeper.kit.Ports;

/** The way to one port of a replica or a witness. While it is cut, bytes vanish without a word. */
final class Cable implements AutoCloseable {
  enum Use {
    QUORUM,
    ELECTION,
    WITNESS
  }

  private final Use use;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile boolean cut;

  private interface Job {
    void run() throws IOException;
  }

  /** Listens on {@code entrance}, or on any port if that is 0. */
  Cable(Use use, int entrance, int port) throws IOException {
    this.listener = Ports.bind(entrance);
    this.use = use;
    background(
        () -> {
          while (true) {
            Socket near = listener.accept();
            background(() -> join(near, port));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  private static void background(Job job) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (IOException closed) {
                return;
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private void join(Socket near, int port) throws IOException {
    try (near;
        Socket far = new Socket("127.0.0.1", port)) {
      InputStream sent = near.getInputStream();
      background(() -> carry(far, far.getInputStream(), near));
      carry(near, use == Use.ELECTION ? withoutAddress(sent) : sent, far);
    }
  }

  /**
   * A replica's greeting names its real election port, and a peer with a higher id would call back
   * there, past every cable. Given the id alone, the peer takes the port from its own zoo.cfg.
   */
  private static InputStream withoutAddress(InputStream sent) throws IOException {
    DataInputStream greeting = new DataInputStream(sent);
    greeting.skipNBytes(Long.BYTES); // the protocol's version
    byte[] id = greeting.readNBytes(Long.BYTES);
    greeting.skipNBytes(greeting.readInt());
    return new SequenceInputStream(new ByteArrayInputStream(id), sent);
  }

  private void carry(Socket source, InputStream sent, Socket sink) throws IOException {
    sockets.add(source);
    try (source;
        sink) {
      sink.setTcpNoDelay(true);
      byte[] bytes = new byte[1 << 16];
      boolean broken = false; // nothing may follow a gap
      for (int size; (size = sent.read(bytes)) > 0; ) {
        broken |= cut;
        if (!broken) {
          sink.getOutputStream().write(bytes, 0, size);
        }
      }
    } finally {
      sockets.remove(source);
    }
  }

  void cut() {
    cut = true;
  }

  void mend() throws IOException {
    cut = false;
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    mend();
  }
}
