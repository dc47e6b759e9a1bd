package org.securekeeper.owner.internal.offline;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * The members of set-aside.json, format 1: the nodes that a repair has changed, as they were
 * stored. It goes to the hosts with the folder, so it has no plaintext.
 */
record SetAsideFile(int format, List<Node> nodes) {
  static final String NAME = "set-aside.json";

  record Entry(int perms, String scheme, String id) {}

  record Node(
      String damaged,
      String path,
      byte @Nullable [] data,
      List<Entry> acl,
      long mzxid,
      long mtime) {
    static Node of(Verification.Damage damage, DataTree tree) {
      DataNode node = tree.getNode(damage.stored());
      return new Node(
          damage.part(),
          damage.stored(),
          node.getData(),
          tree.getACL(node).stream()
              .map(acl -> new Entry(acl.getPerms(), acl.getId().getScheme(), acl.getId().getId()))
              .toList(),
          node.stat.getMzxid(),
          node.stat.getMtime());
    }
  }

  static void write(Path folder, List<Node> nodes) throws IOException {
    SafeFiles.write(
        folder.resolve(NAME),
        new ObjectMapper()
            .writerWithDefaultPrettyPrinter()
            .writeValueAsBytes(new SetAsideFile(1, nodes)));
  }
}
