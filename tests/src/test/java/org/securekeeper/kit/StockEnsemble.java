package org.securekeeper.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.client.FourLetterWordMain;

/**
 * Three replicas of ZooKeeper 3.9.6 as published, with TLS, on 127.0.0.1 to 127.0.0.3. Their
 * folders have links where Debian's package and operators put them. The caller runs the processes.
 */
public final class StockEnsemble {
  public final int port = Ports.block();
  public final Pki ca = Pki.root("CN=company CA", Pki.Terms.CA);

  private final Path folder;

  public StockEnsemble(Path folder) throws Exception {
    this.folder = folder;
    ca.writeTo(folder.resolve("ca"));
    Credentials own =
        ca.issue("CN=localhost", Pki.Terms.SERVER).credentials(folder.resolve("tls"), caFile());
    for (int id = 1; id <= 3; id++) {
      Path conf = Files.createDirectories(zooCfg(id).getParent());
      Files.createDirectory(dataDir(id));
      Files.createSymbolicLink(
          dataDir(id).resolve("myid"), Files.writeString(conf.resolve("myid"), id + "\n"));
      Files.createSymbolicLink(
          dataDir(id).resolve("version-2"), Files.createDirectory(conf.resolveSibling("disk")));
      List<String> lines = new ArrayList<>(Options.BASE);
      lines.addAll(
          List.of(
              "dataDir=" + dataDir(id),
              "clientPortAddress=" + address(id),
              "clientPort=" + (port + 1),
              "secureClientPortAddress=" + address(id),
              "secureClientPort=" + port,
              "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
              "ssl.keyStore.location="
                  + own.config().getProperty("zookeeper.ssl.keyStore.location"),
              "ssl.trustStore.location=" + caFile()));
      for (int peer = 1; peer <= 3; peer++) {
        lines.add("server.%d=%s:%d:%d".formatted(peer, address(peer), port + 2, port + 3));
      }
      Files.write(zooCfg(id), lines);
    }
  }

  public static String address(int id) {
    return "127.0.0." + id;
  }

  public Path caFile() {
    return folder.resolve("ca/cert.pem");
  }

  public Path dataDir(int id) {
    return folder.resolve(id + "/data");
  }

  public Path zooCfg(int id) {
    return folder.resolve(id + "/conf/zoo.cfg");
  }

  public String connectString() {
    return "%s:%4$d,%s:%4$d,%s:%4$d".formatted(address(1), address(2), address(3), port);
  }

  public ProcessBuilder server(int id) throws IOException {
    return Product.zooKeeper(
        Product.ROOT.resolve("build/deps/zookeeper/zookeeper.jar"),
        List.of(),
        "org.apache.zookeeper.server.quorum.QuorumPeerMain",
        zooCfg(id));
  }

  /** The leader's id, once all three replicas answer four-letter words in clear on that port. */
  public static int awaitLeader(int plainPort) {
    return Product.await()
        .until(
            () -> {
              List<String> modes = new ArrayList<>();
              for (int id = 1; id <= 3; id++) {
                String answer = FourLetterWordMain.send4LetterWord(address(id), plainPort, "srvr");
                modes.add(answer.split("Mode: ")[1].lines().findFirst().orElseThrow());
              }
              return modes.indexOf("leader") + 1;
            },
            id -> id > 0);
  }
}
