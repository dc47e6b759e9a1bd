package org.securekeeper.host.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.KeptPaths;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** Answers an inquiry for a receipt, as enclaves/entry/receipt.c reads it. */
public record ReceiptAnswer(Archived archived, Entry entry, Intent intent) {
  private static final int ACLS_DENY = 0;
  private static final int ACLS_OF_SOME_ALLOW = 1;
  private static final int ACLS_OF_ALL_ALLOW = 2;

  /** Only a write that has succeeded has a receipt, and only while it is retained. */
  public static ReceiptAnswer find(long zxid, Archive archive, KeptPaths.Horizon horizon)
      throws IOException, KeeperException {
    Archived archived = zxid > horizon.zxid() ? archive.find(zxid) : null;
    Entry entry = archived == null ? null : Entry.parse(archived.entry());
    Intent intent = entry == null || entry.error() != 0 ? null : entry.intent();
    if (archived == null || entry == null || intent == null || intent.type() != IntentType.NOTED) {
      throw new KeeperException.NoNodeException();
    }
    return new ReceiptAnswer(archived, entry, intent);
  }

  /** The reply's body. */
  public byte[] finish(Archive.Proof proof, DataTree tree, Rights rights) throws IOException {
    StringBuilder text = new StringBuilder("index " + (archived.point() - 1) + "\n");
    proof
        .path()
        .forEach(hash -> text.append(Base64.getEncoder().encodeToString(hash)).append('\n'));
    text.append('\n').append(proof.stamp().note());
    return new WireWriter()
        .field(judge(tree, rights), archived.entry())
        .bytes(proof.before())
        .bytes(text.toString().getBytes(UTF_8))
        .toBytes();
  }

  /**
   * Whether the client is an admin of the nodes that were written, as far as they are still there.
   */
  private int judge(DataTree tree, Rights rights) throws IOException {
    int verdict = ACLS_OF_ALL_ALLOW;
    for (String path : intent.paths()) {
      DataNode node = tree.getNode(path);
      if (node == null || node.stat.getCzxid() > entry.zxid()) {
        verdict = ACLS_OF_SOME_ALLOW;
      } else if (!rights.allow(aclOf(node, tree), ZooDefs.Perms.ADMIN, path)) {
        return ACLS_DENY;
      }
    }
    return verdict;
  }

  private static List<ACL> aclOf(DataNode node, DataTree tree) throws RefusedException {
    try {
      return tree.getACL(node);
    } catch (RuntimeException deletedMeanwhile) { // which is all that ZooKeeper throws here
      throw new RefusedException("a node was deleted while its ACL was read");
    }
  }
}
