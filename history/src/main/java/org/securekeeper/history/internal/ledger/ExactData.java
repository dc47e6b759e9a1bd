package org.securekeeper.history.internal.ledger;

/** A tree that knows how far it has come, whatever its snapshot was named. */
public interface ExactData {
  /** The zxid of the last transaction that has changed it. A snapshot's name may be older. */
  long applied();
}
