package org.securekeeper.tenants;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of tenants do to a tree again and again. */
final class Nodes {
  private Nodes() {}

  static String make(ZooKeeper zk, String path, String value) throws Exception {
    return zk.create(path, value.getBytes(UTF_8), OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
  }

  static String make(ZooKeeper zk, String path, CreateMode mode) throws Exception {
    return zk.create(path, new byte[0], OPEN_ACL_UNSAFE, mode);
  }

  static String read(ZooKeeper zk, String path) throws Exception {
    return new String(zk.getData(path, false, null), UTF_8);
  }

  /** Each node's Stat and value, but for ZooKeeper's own. */
  static Map<String, String> all(ZooKeeper zk) throws Exception {
    Map<String, String> all = new TreeMap<>();
    for (String path : ZKUtil.listSubTreeBFS(zk, "/")) {
      Stat stat = new Stat();
      if (!path.startsWith("/zookeeper") && !path.equals("/")) {
        all.put(path, Arrays.toString(zk.getData(path, false, stat)) + stat);
      }
    }
    return all;
  }

  static Code errorOf(ThrowingCallable request) {
    Throwable thrown = catchThrowable(request);
    return thrown == null ? Code.OK : ((KeeperException) thrown).code();
  }
}
