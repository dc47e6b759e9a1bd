package org.securekeeper.host.internal.verified;

import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.VerifiedTree;

/** What ZooKeeper's database needs of a verified history. */
public interface TreeKeeper {
  /** An empty tree, which takes the place of the last one. */
  VerifiedTree newTree();

  /** The seal of the tree that the era started from. */
  Seal era();

  /**
   * Call it when a transaction that is committed has been applied. Only then may the witnesses hear
   * of the entries so far, since those that were replayed from the log may never have been.
   */
  void committed();
}
