package org.securekeeper.history.internal.ledger;

/** A tree that a ledger follows. */
public interface FollowedTree {
  Bookkeeper books();

  /** As ZooKeeper counts them, with the root twice. */
  int getNodeCount();

  /** Has a ledger run, if the tree can hold still for that. Otherwise its next transaction does. */
  default void startLedger() {}
}
