package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** What a client asks of the past, by the paths that the manual gives. */
final class Past {
  static final String VERSIONS = "/zookeeper/securekeeper/versions/";

  private Past() {}

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static String hex(long zxid) {
    return "0x" + Long.toHexString(zxid);
  }

  /** Returns the write's zxid. */
  static long write(ZooKeeper zk, String path, String value) throws Exception {
    Stat stat = new Stat();
    try {
      zk.create(path, bytes(value), OPEN_ACL_UNSAFE, CreateMode.PERSISTENT, stat);
      return stat.getMzxid();
    } catch (KeeperException.NodeExistsException e) {
      return zk.setData(path, bytes(value), -1).getMzxid();
    }
  }

  static List<String> versions(ZooKeeper zk, String path) throws Exception {
    return zk.getChildren(VERSIONS + "list" + path, false);
  }

  static String version(ZooKeeper zk, String path, String zxid) throws Exception {
    return new String(zk.getData(VERSIONS + zxid + path, false, null), UTF_8);
  }

  /** The oldest comes first. */
  static List<String> values(ZooKeeper zk, String path) throws Exception {
    List<String> values = new ArrayList<>();
    for (String zxid : versions(zk, path)) {
      values.add(version(zk, path, zxid));
    }
    return values;
  }

  /** Null if it succeeds. */
  static Code errorOf(Callable<?> request) throws Exception {
    try {
      request.call();
      return null;
    } catch (KeeperException e) {
      return e.code();
    }
  }

  /** The folder of the one archive in a data folder. */
  static Path archiveIn(Path data) throws IOException {
    try (Stream<Path> eras = Files.list(data.resolve("archive"))) {
      return eras.findFirst().orElseThrow();
    }
  }
}
