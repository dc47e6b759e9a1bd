package org.securekeeper.host.internal.probes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeServerTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final Health health = new Health();
  private final ProbeServer server = new ProbeServer(new InetSocketAddress(LOOPBACK, 0), health);
  private final List<Socket> sockets = new ArrayList<>();

  ProbeServerTest() throws IOException {}

  @AfterEach
  void close() throws IOException {
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private Socket send(String text) throws IOException {
    Socket socket = new Socket(LOOPBACK, server.port());
    sockets.add(socket);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return socket;
  }

  private static String answer(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
  }

  private String ask(String requestLine) throws IOException {
    return answer(send(requestLine + "\r\nHost: <script>\r\n\r\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "GET /alive HTTP/1.1, 200, alive",
    "OPTIONS /alive HTTP/1.0, 200, alive",
    "GET /alive?<script> HTTP/1.1, 200, alive",
    "GET /ready HTTP/1.1, 503, not ready: it is starting",
    "GET /<script> HTTP/1.1, 404, ask for /alive or /ready",
    "POST /alive HTTP/1.1, 405, use GET",
    "<script>, 400, this port speaks plain HTTP"
  })
  void anAnswerRepeatsNothingOfTheRequest(String line, int code, String text) throws IOException {
    assertThat(ask(line))
        .startsWith("HTTP/1.1 " + code + " ")
        .endsWith("Content-Length: " + (text.length() + 1) + "\r\n\r\n" + text + "\n")
        .doesNotContain("script");
  }

  @Test
  void theAnswerToHeadHasNoBody() throws IOException {
    assertThat(ask("HEAD /alive HTTP/1.1")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\n");
  }

  @ParameterizedTest
  @CsvSource({
    "leader, 3600, 200",
    "observer, 3600, 200",
    "looking, 3600, 503",
    "read-only, 3600, 503",
    "leader, -1, 503"
  })
  void readyNeedsWritesAndACertificateInDate(String role, int secondsLeft, int code)
      throws IOException {
    health.follow(() -> role, () -> Instant.now().plusSeconds(secondsLeft), () -> "");
    assertThat(ask("GET /ready HTTP/1.1")).startsWith("HTTP/1.1 " + code);
  }

  @Test
  void aRequestMayComeInPieces() throws IOException {
    Socket socket = send("GET /ali");
    assertThat(ask("GET /alive HTTP/1.1")).contains("200 OK");
    socket.getOutputStream().write("ve HTTP/1.0\n\n".getBytes(ISO_8859_1));
    assertThat(answer(socket)).contains("200 OK");
  }

  @Test
  void aRequestPastTheLimitIsRefused() throws IOException {
    assertThat(answer(send("x".repeat(ProbeHandler.REQUEST_BYTES_MAX)))).startsWith("HTTP/1.1 431");
  }

  @Test
  void idleConnectionsMakeRoomForAProbeAndAreClosedInTheEnd() throws IOException {
    for (int i = 0; i < ProbeServer.CONNECTIONS_MAX; i++) {
      send("");
    }
    assertThat(ask("GET /alive HTTP/1.1")).contains("200 OK");
    assertThat(answer(sockets.get(0))).isEmpty();
    sockets.get(1).getOutputStream().write("GET /alive HTTP/1.0\n\n".getBytes(ISO_8859_1));
    assertThat(answer(sockets.get(1))).contains("200 OK");
    assertThat(answer(sockets.get(2))).isEmpty();
  }

  @Test
  void aTakenPortNamesTheSetting() {
    var taken = new InetSocketAddress(LOOPBACK, server.port());
    assertThatThrownBy(() -> new ProbeServer(taken, health))
        .hasMessageContainingAll("port " + server.port(), "securekeeper.probePort");
  }
}
