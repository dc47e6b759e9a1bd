import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.Locker;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.apache.zookeeper.client.ZKClientConfig;

/** {@code java -cp CURATOR_JARS Lock.java CLIENT_FOLDER CONNECT_STRING} */
public final class Lock {
  public static void main(String[] args) throws Exception { // as Curator's methods do
    try (CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(args[1])
            .zkClientConfig(new ZKClientConfig(Path.of(args[0], "client.properties").toString()))
            .retryPolicy(new ExponentialBackoffRetry(500, 3))
            .build()) {
      curator.start();
      var mutex = new InterProcessMutex(curator, "/curator/lock");
      try (var held = new Locker(mutex, 30, TimeUnit.SECONDS)) {
        String path = "/curator/greeting";
        curator.create().orSetData().forPath(path, "hello from Curator".getBytes(UTF_8));
        System.out.println(path + ": " + new String(curator.getData().forPath(path), UTF_8));
      }
    }
  }
}
