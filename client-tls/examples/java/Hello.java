import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig.ConfigException;

/** {@code java -cp ZOOKEEPER_JARS Hello.java CLIENT_FOLDER CONNECT_STRING} */
public final class Hello {
  public static void main(String[] args)
      throws ConfigException, IOException, InterruptedException, KeeperException {
    var tls = new ZKClientConfig(Path.of(args[0], "client.properties").toString());
    try (var zooKeeper = new ZooKeeper(args[1], 30_000, event -> {}, tls)) {
      // CREATOR_ALL_ACL leaves the node to the subject of this client's certificate.
      byte[] secret = "hello from Java".getBytes(UTF_8);
      String path =
          zooKeeper.create("/java-", secret, Ids.CREATOR_ALL_ACL, CreateMode.EPHEMERAL_SEQUENTIAL);
      System.out.println(path + ": " + new String(zooKeeper.getData(path, false, null), UTF_8));
    }
  }
}
