package org.securekeeper.client.internal.proxy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Copies bytes both ways between a client and its replica. Each way has one thread and one buffer,
 * and reads only when it has written what it read before. So a slow reader slows the sender.
 */
final class Relay {
  private interface Step {
    void run() throws IOException;
  }

  /** How long one way may go on after the other has ended. */
  private static final int LINGER_SECONDS = 5;

  /** The most that a TLS record holds. */
  private static final int BUFFER_SIZE = 16 << 10;

  private final Socket client;
  private final Replica replica;
  private final Upstream upstream;
  private final CountDownLatch openWays = new CountDownLatch(2);
  private volatile boolean unanswered;

  Relay(Socket client, Replica replica, Upstream upstream) {
    this.client = client;
    this.replica = replica;
    this.upstream = upstream;
  }

  /** Returns when both connections are closed. */
  void run(Greeting greeting, Executor threads) {
    threads.execute(greeting.isWord() ? this::ignoreTheClient : this::passRequests);
    passReplies();
  }

  /**
   * A client may close its side right after a word. The replica is not told, since it would take
   * that for the end of the whole connection. It closes by itself once it has answered.
   */
  private void ignoreTheClient() {
    attempt(() -> client.getInputStream().transferTo(OutputStream.nullOutputStream()));
    openWays.countDown();
  }

  private void passRequests() {
    attempt(() -> copy(client.getInputStream(), upstream.tls().getOutputStream(), true));
    if (unanswered) { // the client gave up on this replica, and must not get it again at once
      replica.suspect();
    }
    attempt(upstream.tls()::shutdownOutput);
    closeAfterTheOtherWay();
  }

  private void passReplies() {
    attempt(
        () -> {
          client.getOutputStream().write(upstream.answer());
          copy(upstream.tls().getInputStream(), client.getOutputStream(), false);
        });
    attempt(client::shutdownOutput);
    closeAfterTheOtherWay();
  }

  private void copy(InputStream from, OutputStream to, boolean requests) throws IOException {
    byte[] buffer = new byte[BUFFER_SIZE];
    for (int size = from.read(buffer); size >= 0; size = from.read(buffer)) {
      unanswered = requests;
      to.write(buffer, 0, size);
    }
  }

  /** Closing a socket with unread bytes resets it, which can lose what its peer has yet to read. */
  private void closeAfterTheOtherWay() {
    openWays.countDown();
    try {
      openWays.await(LINGER_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    attempt(upstream.socket()::close);
    attempt(client::close);
  }

  /** However a connection ends, the other side learns only that it has, as without a proxy. */
  private static void attempt(Step step) {
    try {
      step.run();
    } catch (IOException ended) {
      // The client reconnects if it wants to.
    }
  }
}
