package org.securekeeper.host.internal.verified;

import org.apache.zookeeper.server.DataTree;

/** What ZooKeeper's database needs of a verified history. */
public interface TreeKeeper {
  /** An empty tree, which takes the place of the last one. It must be {@link ExactData}. */
  DataTree newTree();

  /** That tree has got its data up to {@code zxid}, from the disk or from a leader. */
  default void loaded(long zxid) {}

  /**
   * Call it when a transaction that is committed has been applied. Only then may the witnesses hear
   * of the entries so far, since those that were replayed from the log may never have been.
   */
  void committed();
}
