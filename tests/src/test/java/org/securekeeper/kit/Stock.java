package org.securekeeper.kit;

import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.client.FourLetterWordMain;

/** The oracle: one ZooKeeper 3.9.6 as published, with TLS. */
public final class Stock implements Server {
  private final Path folder;
  private final int port = Ports.block();
  private final Pki ca = Pki.root("CN=stock CA", Pki.Terms.CA);
  private final Credentials credentials;
  private final Process process;

  public Stock(Path folder, Options options) throws Exception {
    this.folder = folder;
    ca.writeTo(folder.resolve("ca"));
    credentials = client("CN=dev", "client");
    Credentials own =
        ca.issue("CN=localhost", Pki.Terms.SERVER).credentials(folder.resolve("tls"), caFile());
    List<String> lines = new ArrayList<>(Options.BASE);
    lines.addAll(
        List.of(
            "dataDir=" + host(1).resolve("data"),
            "clientPortAddress=127.0.0.1",
            "clientPort=" + (port + 1),
            "secureClientPortAddress=127.0.0.1",
            "secureClientPort=" + port,
            "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
            "ssl.keyStore.location=" + own.config().getProperty("zookeeper.ssl.keyStore.location"),
            "ssl.trustStore.location=" + caFile()));
    lines.addAll(options.lines());
    Path zooCfg = Files.write(Files.createDirectories(host(1)).resolve("zoo.cfg"), lines);
    Path jar = Product.ROOT.resolve("build/deps/zookeeper/zookeeper.jar");
    String main = "org.apache.zookeeper.server.ZooKeeperServerMain";
    process =
        Product.start(
            Product.zooKeeper(jar, options.flags(), main, zooCfg), host(1).resolve("server.log"));
    Product.await()
        .until(
            () ->
                FourLetterWordMain.send4LetterWord("127.0.0.1", port + 1, "srvr")
                    .contains("Mode: "));
    Product.await().untilAsserted(() -> new Socket("127.0.0.1", port).close());
  }

  private Path caFile() {
    return folder.resolve("ca/cert.pem");
  }

  public Credentials client(String subject, String name) throws Exception {
    return ca.issue(subject, Pki.Terms.CLIENT).credentials(folder.resolve(name), caFile());
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public String connectString() {
    return "127.0.0.1:" + port;
  }

  @Override
  public Credentials credentials() {
    return credentials;
  }

  @Override
  public int replicas() {
    return 1;
  }

  @Override
  public Path host(int k) {
    return folder.resolve("server-" + k);
  }

  @Override
  public long pid(int k) {
    return process.pid();
  }

  @Override
  public void close() {
    Product.stop(process.toHandle());
  }
}
