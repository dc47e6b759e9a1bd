package org.securekeeper.client;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * A stock ZooKeeper with mutual TLS on loopback. It has a JVM of its own, because a server reads
 * the same system properties as the client under test.
 */
record StockServer(Process process, String address) implements AutoCloseable {
  static StockServer start(Path folder, Path keyStore, Path trustStore) throws IOException {
    Path log = folder.resolve("server.log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.logFile=System.err",
                "-cp",
                System.getProperty("java.class.path"),
                "-Dzookeeper.serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
                "-Dzookeeper.authProvider.x509=org.apache.zookeeper.server.auth.X509AuthenticationProvider",
                "-Dzookeeper.ssl.keyStore.location=" + keyStore,
                "-Dzookeeper.ssl.trustStore.location=" + trustStore,
                StockServer.class.getName(),
                folder.toString())
            .redirectError(log.toFile())
            .start();
    String port = process.inputReader().readLine();
    if (port == null) {
      throw new IOException("the server did not start: " + Files.readString(log));
    }
    return new StockServer(process, Owner.HOST + ":" + port);
  }

  /** Prints the port, and serves until standard input ends, as it does when the test's JVM dies. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path data = Path.of(arguments[0], "data");
    ServerCnxnFactory factory = ServerCnxnFactory.createFactory();
    factory.configure(new InetSocketAddress(Owner.HOST, 0), 0, -1, true);
    factory.startup(new ZooKeeperServer(data.toFile(), data.toFile(), 2000));
    System.out.println(factory.getLocalPort());
    System.in.readAllBytes();
    System.exit(0);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
