package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A PCCS on loopback. It answers 404 to all but the exact requests of API version 4. */
final class FakeService implements AutoCloseable {
  static final String API = "/sgx/certification/v4/";

  final Map<String, HttpHandler> routes = new ConcurrentHashMap<>();
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  FakeService() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            routes.getOrDefault(exchange.getRequestURI().toString(), status(404)).handle(exchange);
          }
        });
    server.start();
  }

  URI address(String path) {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
  }

  void serve(Collateral collateral, String fmspc, String ca) {
    routes.put(
        API + "tcb?fmspc=" + fmspc,
        document("tcbInfo", "TCB-Info-Issuer-Chain", collateral.tcbInfo()));
    routes.put(
        API + "qe/identity",
        document("enclaveIdentity", "SGX-Enclave-Identity-Issuer-Chain", collateral.qeIdentity()));
    routes.put(
        API + "pckcrl?ca=" + ca + "&encoding=der",
        withChain("SGX-PCK-CRL-Issuer-Chain", collateral.pckCrlIssuerChain(), collateral.pckCrl()));
    routes.put(API + "rootcacrl", body(Bytes.hex(collateral.rootCrl()).getBytes(US_ASCII)));
  }

  static HttpHandler document(String member, String header, Collateral.Document document) {
    String json =
        "{\"%s\":%s,\"signature\":\"%s\"}"
            .formatted(member, document.json(), Bytes.hex(document.signature()));
    return withChain(header, document.issuerChain(), json.getBytes(UTF_8));
  }

  static HttpHandler body(byte[] body) {
    return exchange -> send(exchange, body);
  }

  static HttpHandler status(int status) {
    return exchange -> exchange.sendResponseHeaders(status, -1);
  }

  /** Leaves plus signs as they are, which percent-encoding allows. */
  private static HttpHandler withChain(String header, String pem, byte[] body) {
    return exchange -> {
      exchange.getResponseHeaders().add(header, pem.replace(" ", "%20").replace("\n", "%0A"));
      send(exchange, body);
    };
  }

  private static void send(HttpExchange exchange, byte[] body) throws IOException {
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
