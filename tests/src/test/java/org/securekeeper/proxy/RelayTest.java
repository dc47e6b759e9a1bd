package org.securekeeper.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.proto.ConnectResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.client.internal.proxy.Proxy;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Ports;

/** The proxy between peers that misbehave as no real replica or client can be made to. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RelayTest {
  private interface Behaviour {
    void on(Socket connection) throws Exception;
  }

  private static final byte[] REQUEST = Plaintext.connectRequest(4_000);
  private static final byte[] RESPONSE =
      Plaintext.framed(new ConnectResponse(0, 60_000, 7, new byte[16], false));
  private static SSLContext tls;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void makeCertificates(@TempDir Path folder) throws Exception {
    Pki ca = Pki.root("CN=ca", Pki.Terms.CA);
    Path trusted = ca.writeTo(folder.resolve("ca")).resolve("cert.pem");
    tls = ca.issue("CN=a", Pki.Terms.SERVER).credentials(folder, trusted).sslContext(true);
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
    threads.shutdownNow();
  }

  private InetSocketAddress replica(Behaviour behaviour) throws IOException {
    ServerSocket listener = Ports.bind(0);
    opened.add(listener);
    Callable<Void> accepting =
        () -> {
          while (true) {
            Socket socket = listener.accept();
            opened.add(socket);
            threads.submit(
                () -> {
                  behaviour.on(tls.getSocketFactory().createSocket(socket, null, true));
                  return null;
                });
          }
        };
    threads.submit(accepting);
    return InetSocketAddress.createUnresolved("127.0.0.1", listener.getLocalPort());
  }

  private int proxy(int maxConnections, InetSocketAddress... replicas) throws IOException {
    ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    opened.add(listener);
    threads.submit(
        () -> {
          new Proxy(List.of(replicas), () -> tls, maxConnections).serve(listener);
          return null;
        });
    return listener.getLocalPort();
  }

  private static void accept(Socket connection) throws IOException {
    assertThat(connection.getInputStream().readNBytes(REQUEST.length)).isEqualTo(REQUEST);
    connection.getOutputStream().write(RESPONSE);
  }

  private static void echo(Socket connection) throws IOException {
    accept(connection);
    connection.getInputStream().transferTo(connection.getOutputStream());
    connection.close();
  }

  private Socket session(int port) throws IOException {
    Socket client = Plaintext.send(port, REQUEST);
    opened.add(client);
    assertThat(client.getInputStream().readNBytes(RESPONSE.length)).isEqualTo(RESPONSE);
    return client;
  }

  @Test
  void bytesArriveUnchangedAndRepliesOutlastTheClientsHalfClose() throws Exception {
    Socket client = session(proxy(1, replica(RelayTest::echo)));
    byte[] bytes = new byte[1 << 20];
    new Random(1).nextBytes(bytes);
    threads.submit(
        () -> {
          client.getOutputStream().write(bytes);
          client.shutdownOutput();
          return null;
        });
    assertThat(client.getInputStream().readAllBytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSlowReaderStopsTheSenderAndLosesNothing(boolean clientSends) throws Exception {
    CompletableFuture<Socket> accepted = new CompletableFuture<>();
    Behaviour idle =
        connection -> {
          accept(connection);
          accepted.complete(connection);
        };
    Socket client = session(proxy(1, replica(idle)));
    OutputStream sender = (clientSends ? client : accepted.get()).getOutputStream();
    Socket reader = clientSends ? accepted.get() : client;
    long moreThanTheKernelHolds = 96 << 20;
    AtomicLong sent = new AtomicLong();
    threads.submit(
        () -> {
          for (byte[] piece = new byte[1 << 16]; sent.get() < moreThanTheKernelHolds; ) {
            sender.write(piece);
            sent.addAndGet(piece.length);
          }
          return null;
        });

    AtomicLong seen = new AtomicLong();
    await()
        .pollInterval(Duration.ofMillis(500))
        .until(() -> sent.get() > 0 && seen.getAndSet(sent.get()) == sent.get());
    assertThat(seen.get()).isLessThan(moreThanTheKernelHolds);
    reader.getInputStream().skipNBytes(seen.get() + (1 << 20));
  }

  @Test
  void replicasThatAreSilentOrDoNotServeArePassedOverAndThenTriedLast() throws Exception {
    AtomicInteger silent = new AtomicInteger();
    AtomicInteger closing = new AtomicInteger();
    Behaviour withoutQuorum =
        connection -> {
          closing.incrementAndGet();
          connection.getInputStream().readNBytes(REQUEST.length);
          connection.close();
        };
    int port =
        proxy(
            60,
            replica(connection -> silent.incrementAndGet()),
            replica(withoutQuorum),
            replica(RelayTest::echo));
    while (silent.get() == 0 || closing.get() == 0) {
      session(port).close();
    }
    for (int i = 0; i < 15; i++) {
      session(port).close();
    }
    assertThat(List.of(silent.get(), closing.get())).containsOnly(1);
  }

  @Test
  void aReplicaThatAClientGaveUpOnIsTriedLast() throws Exception {
    List<Integer> chosen = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> toldOfTheEnd = new CompletableFuture<>();
    Behaviour deaf =
        connection -> {
          chosen.add(connection.getLocalPort());
          accept(connection);
          connection.getInputStream().readAllBytes();
          toldOfTheEnd.complete(null);
        };
    int port = proxy(60, replica(deaf), replica(deaf));
    try (Socket client = session(port)) {
      client.getOutputStream().write(new byte[12]);
    }
    toldOfTheEnd.get();
    for (int i = 0; i < 12; i++) {
      session(port);
    }
    assertThat(chosen).hasSize(13).containsOnlyOnce(chosen.get(0));
  }

  @Test
  void connectionsPastTheLimitAreClosedUntilOneEnds() throws Exception {
    int port = proxy(2, replica(RelayTest::echo));
    Socket first = session(port);
    session(port);
    try (Socket third = Plaintext.send(port, new byte[0])) {
      third.setSoTimeout(5_000); // less than a silent client is given
      assertThat(third.getInputStream().read()).isEqualTo(-1);
    }
    first.close();
    await().untilAsserted(() -> session(port));
  }

  @Test
  void onlyZooKeepersProtocolReachesAReplica() throws Exception {
    AtomicInteger reached = new AtomicInteger();
    Behaviour answering =
        connection -> {
          reached.incrementAndGet();
          connection.getOutputStream().write(connection.getInputStream().readNBytes(12));
          connection.close();
        };
    int port = proxy(60, replica(answering));
    for (String other : List.of("GET / HTTP/1.1", "\u0016\3\1\0", "\0\1\0\0", "\0\0\0\1", "ru")) {
      assertThat(Plaintext.word(port, other)).isEmpty();
    }
    assertThat(reached).hasValue(0);
    try (Socket client = Plaintext.send(port, "stmk12345678".getBytes(US_ASCII))) {
      assertThat(client.getInputStream().readAllBytes()).asString().isEqualTo("stmk12345678");
    }
  }
}
