package org.securekeeper.upgrade;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;

/** All that a node holds, in a form that compares by value. Null data stays null. */
record Node(ByteBuffer data, List<ACL> acl, Stat stat) {
  static ByteBuffer wrap(byte[] data) {
    return data == null ? null : ByteBuffer.wrap(data);
  }

  /** Every node that a client reads, by its path. */
  static Map<String, Node> tree(ZooKeeper client) throws KeeperException, InterruptedException {
    Map<String, Node> nodes = new TreeMap<>();
    walk(client, "/", nodes);
    return nodes;
  }

  /** Every node in the snapshot of a data folder, as stock ZooKeeper's code reads it. */
  static Map<String, Node> tree(Path dataDir) throws KeeperException, IOException {
    DataTree tree = new DataTree();
    if (new FileSnap(dataDir.resolve("version-2").toFile()).deserialize(tree, new HashMap<>())
        < 0) {
      throw new IOException(dataDir + " has no snapshot");
    }
    Map<String, Node> nodes = new TreeMap<>();
    walk(tree, "/", nodes);
    return nodes;
  }

  private static void walk(ZooKeeper client, String path, Map<String, Node> nodes)
      throws KeeperException, InterruptedException {
    Stat stat = new Stat();
    byte[] data = client.getData(path, false, stat);
    nodes.put(path, new Node(wrap(data), client.getACL(path, null), stat));
    for (String name : client.getChildren(path, false)) {
      walk(client, child(path, name), nodes);
    }
  }

  private static void walk(DataTree tree, String path, Map<String, Node> nodes)
      throws KeeperException {
    Stat stat = new Stat();
    byte[] data = tree.getData(path, stat, null);
    nodes.put(path, new Node(wrap(data), tree.getACL(path, null), stat));
    for (String name : tree.getChildren(path, null, null)) {
      walk(tree, child(path, name), nodes);
    }
  }

  private static String child(String parent, String name) {
    return (parent.equals("/") ? "" : parent) + "/" + name;
  }
}
