import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.ActiveStandbyElector;
import org.apache.hadoop.security.SecurityUtil.TruststoreKeystore;
import org.apache.zookeeper.ZooDefs;

/** Usage: Elector CLIENT_FOLDER SERVERS NAME. Stands for election until its input ends. */
public final class Elector implements ActiveStandbyElector.ActiveStandbyElectorCallback {
  public static void main(String[] arguments) throws Exception {
    Properties client = new Properties();
    try (var file = Files.newInputStream(Path.of(arguments[0], "client.properties"))) {
      client.load(file);
    }
    // In a cluster, these four go in core-site.xml.
    Configuration site = new Configuration(false);
    for (String store : List.of("key", "trust")) {
      for (String field : List.of("location", "password")) {
        site.set(
            "hadoop.zk.ssl." + store + "store." + field,
            client.getProperty("zookeeper.ssl." + store + "Store." + field));
      }
    }
    var elector =
        new ActiveStandbyElector(
            arguments[1],
            20_000,
            "/hadoop-ha/example",
            ZooDefs.Ids.CREATOR_ALL_ACL,
            List.of(),
            new Elector(),
            3,
            new TruststoreKeystore(site));
    elector.ensureParentZNode();
    elector.joinElection(arguments[2].getBytes(UTF_8));
    System.in.readAllBytes();
    elector.quitElection(false);
  }

  @Override
  public void becomeActive() {
    System.out.println("active");
  }

  @Override
  public void becomeStandby() {
    System.out.println("standby");
  }

  @Override
  public void enterNeutralMode() {
    System.out.println("neutral");
  }

  @Override
  public void fenceOldActive(byte[] name) {
    System.out.println("fence " + new String(name, UTF_8));
  }

  @Override
  public void notifyFatalError(String message) {
    System.out.println("fatal " + message);
    System.exit(1);
  }
}
