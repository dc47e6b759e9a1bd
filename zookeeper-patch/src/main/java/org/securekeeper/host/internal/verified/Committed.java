package org.securekeeper.host.internal.verified;

import org.securekeeper.history.internal.ledger.Applied;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;

/** A checkpoint that ZooKeeper will not take back, and that the witnesses may therefore see. */
record Committed(Applied applied, Backlog backlog) {
  Checkpoint checkpoint() {
    return applied.checkpoint();
  }
}
