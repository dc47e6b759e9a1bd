package org.securekeeper.chaos;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.securekeeper.kit.Ports;

/**
 * The way from one replica to one port of another. While it is cut, bytes vanish without a word.
 */
final class Cable implements AutoCloseable {
  final int from;
  final int to;
  private final ServerSocket listener = Ports.bind(0);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile boolean cut;

  private interface Job {
    void run() throws IOException;
  }

  Cable(int from, int to, int port) throws IOException {
    this.from = from;
    this.to = to;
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
      background(() -> carry(far, near));
      carry(near, far);
    }
  }

  private void carry(Socket source, Socket sink) throws IOException {
    sockets.add(source);
    try (source;
        sink) {
      sink.setTcpNoDelay(true);
      byte[] bytes = new byte[1 << 16];
      boolean broken = false; // nothing may follow a gap
      for (int size; (size = source.getInputStream().read(bytes)) > 0; ) {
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
