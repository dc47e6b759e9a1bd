package org.securekeeper.client.internal.proxy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each plaintext client a TLS connection of its own to one of the replicas. Sessions stay the
 * clients' business: when a replica fails, its clients reconnect, and get another.
 */
public final class Proxy {
  private static final Logger LOG = LoggerFactory.getLogger(Proxy.class);

  /** How long a new client may be silent. A replica allows as much. */
  private static final int GREETING_MILLIS = 10_000;

  private final Notices notices = new Notices(LOG, System::nanoTime);
  private final Executor threads = Executors.newCachedThreadPool(Proxy::daemon);
  private final List<Replica> replicas;
  private final Supplier<SSLContext> credentials;
  private final int maxConnections;
  private final Semaphore places;

  /** Names in {@code servers} are looked up, and {@code credentials} asked, for each connection. */
  public Proxy(
      List<InetSocketAddress> servers, Supplier<SSLContext> credentials, int maxConnections) {
    this.replicas = servers.stream().map(server -> new Replica(server, notices)).toList();
    this.credentials = credentials;
    this.maxConnections = maxConnections;
    this.places = new Semaphore(maxConnections);
  }

  /**
   * Tries each replica in the background, so that the log shows a mistake before a client comes.
   */
  public void probe() {
    for (Replica replica : replicas) {
      threads.execute(
          () ->
              replica
                  .greet(credentials.get(), Greeting.PROBE, Greeting.PROBE.patienceMillis(1))
                  .ifPresent(upstream -> close(upstream.socket())));
    }
  }

  /** Ends only by a failure of {@code listener}, such as being closed. */
  public void serve(ServerSocket listener) throws IOException {
    while (true) {
      Socket client = listener.accept();
      if (places.tryAcquire()) {
        threads.execute(() -> serve(client));
      } else {
        refuse(client, "crowded", "the limit of " + maxConnections + " connections is reached");
        close(client);
      }
    }
  }

  private void serve(Socket client) {
    try {
      client.setTcpNoDelay(true);
      client.setSoTimeout(GREETING_MILLIS);
      Greeting greeting = Greeting.read(client.getInputStream());
      client.setSoTimeout(0);
      relay(client, greeting);
    } catch (ProtocolException e) {
      refuse(client, "protocol", String.valueOf(e.getMessage()));
    } catch (IOException e) {
      LOG.debug("The client at {} left without a word", client.getRemoteSocketAddress());
    } finally {
      places.release();
      close(client);
    }
  }

  private void relay(Socket client, Greeting greeting) {
    SSLContext context = credentials.get();
    for (Replica replica : inOrderOfTrial()) {
      Optional<Upstream> upstream =
          replica.greet(context, greeting, greeting.patienceMillis(replicas.size()));
      if (upstream.isPresent()) {
        new Relay(client, replica, upstream.get()).run(greeting, threads);
        return;
      }
    }
    refuse(client, "no replica", "no replica can be used");
  }

  /** At random, which spreads the load, but with those last that have lately failed. */
  private List<Replica> inOrderOfTrial() {
    long now = System.nanoTime();
    Map<Replica, Long> suspicions = // fixed, since other threads change them during the sort
        replicas.stream().collect(Collectors.toMap(one -> one, one -> one.suspicion(now)));
    List<Replica> order = new ArrayList<>(replicas);
    Collections.shuffle(order);
    order.sort(Comparator.comparingLong(one -> suspicions.getOrDefault(one, 0L)));
    return order;
  }

  private void refuse(Socket client, String topic, String reason) {
    notices.warn(topic, "Refused the client at " + client.getRemoteSocketAddress() + ": " + reason);
  }

  private static void close(Socket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      LOG.debug("Could not close a socket", e);
    }
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "proxy");
    thread.setDaemon(true);
    return thread;
  }
}
