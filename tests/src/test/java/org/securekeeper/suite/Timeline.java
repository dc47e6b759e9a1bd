package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Stock;

/** Makes one transaction of each kind on one replica, and notes what a client saw after each. */
final class Timeline {
  private record Moment(long zxid, Map<String, String> nodes, Set<Long> sessions) {}

  private final Ensemble ours;
  private final ZooKeeper zk;
  private final Set<Long> sessions = new HashSet<>();
  private final Map<String, Moment> moments = new LinkedHashMap<>();

  Timeline(Ensemble ours) throws Exception {
    this.ours = ours;
    zk = connect();
    try (zk) {
      zk.addAuthInfo("digest", MigrationTest.PASSWORD);
      note("start");
      zk.create("/a", new byte[] {1}, OPEN_ACL_UNSAFE, PERSISTENT);
      note("create");
      zk.setData("/a", new byte[] {2}, -1);
      note("setData");
      zk.setACL("/a", CREATOR_ALL_ACL, -1);
      note("setACL");
      zk.multi(List.of(create("/b"), create("/c")));
      note("multi that creates");
      zk.delete("/b", -1);
      note("delete");
      zk.multi(List.of(Op.check("/a", -1), Op.delete("/c", -1)));
      note("multi that deletes");
      ZooKeeper idle = connect();
      note("new session");
      close(idle);
      note("end of a session");
      ZooKeeper member = connect();
      note("member's session");
      member.create("/member", null, OPEN_ACL_UNSAFE, EPHEMERAL);
      note("ephemeral");
      close(member);
      note("end of an ephemeral");
      zk.create("/b", new byte[] {3}, OPEN_ACL_UNSAFE, PERSISTENT);
      note("create again");
      zk.delete("/b", -1);
      note("delete again");
    }
  }

  private static Op create(String path) {
    return Op.create(path, null, OPEN_ACL_UNSAFE, PERSISTENT);
  }

  private ZooKeeper connect() throws Exception {
    ZooKeeper client = ours.connect();
    sessions.add(client.getSessionId());
    return client;
  }

  private void close(ZooKeeper client) throws InterruptedException {
    sessions.remove(client.getSessionId());
    client.close();
  }

  private void note(String step) throws Exception {
    Map<String, String> nodes = nodes(zk);
    long zxid = Long.decode(ours.word(1, "srvr").replaceAll("(?s).*Zxid: (\\w+).*", "$1"));
    moments.put(step, new Moment(zxid, nodes, Set.copyOf(sessions)));
  }

  private static Map<String, String> nodes(ZooKeeper client) throws Exception {
    Map<String, String> nodes = new TreeMap<>();
    for (String path : ZKUtil.listSubTreeBFS(client, "/")) {
      Stat stat = new Stat();
      byte[] data = client.getData(path, false, stat);
      nodes.put(path, describe(data, stat, client.getACL(path, null)));
    }
    return nodes;
  }

  private static String describe(byte[] data, Stat stat, List<ACL> acl) {
    return Arrays.toString(data) + " " + stat + acl;
  }

  List<String> steps() {
    return List.copyOf(moments.keySet());
  }

  long zxid(String step) {
    return moments.get(step).zxid();
  }

  /** Stock ZooKeeper's code must load from {@code exported} what there was after that step. */
  void assertLoads(String step, Path exported) throws Exception {
    DataTree tree = new DataTree();
    Map<Long, Integer> table = new HashMap<>();
    long zxid = new FileSnap(exported.resolve("version-2").toFile()).deserialize(tree, table);
    Map<String, String> nodes = new TreeMap<>();
    for (Deque<String> paths = new ArrayDeque<>(List.of("/")); !paths.isEmpty(); ) {
      String path = paths.pop();
      Stat stat = new Stat();
      byte[] data = tree.getData(path, stat, null);
      nodes.put(path, describe(data, stat, tree.getACL(path, stat)));
      String prefix = path.equals("/") ? "/" : path + "/";
      tree.getChildren(path, null, null).forEach(child -> paths.push(prefix + child));
    }
    assertThat(new Moment(zxid, nodes, table.keySet())).as(step).isEqualTo(moments.get(step));
  }

  /** The same for a stock server, which gets the folder {@code host}. */
  void assertServes(String step, Path exported, Path host) throws Exception {
    try (Stock stock = new Stock(host, Options.of("dataDir=" + exported));
        ZooKeeper client = stock.connect()) {
      client.addAuthInfo("digest", MigrationTest.PASSWORD);
      assertThat(nodes(client)).as(step).isEqualTo(moments.get(step).nodes());
    }
  }
}
