package org.securekeeper.model;

/** A transaction that the host offers to a ledger. */
sealed interface Entry {
  enum Outcome {
    DONE,
    /** A failure that the ledger does not check. */
    FAILED,
    BAD_VERSION
  }

  /** Tells whether this entry changes what a read shows. */
  default boolean changesTree() {
    return false;
  }

  /**
   * A connect.
   *
   * @param password the zxid of the session's first open, or {@link #NEW_SESSION}
   * @param greeted the point of its connection's greeting
   */
  record Open(int connection, int level, int session, int password, int greeted) implements Entry {
    static final int NEW_SESSION = -1;

    @Override
    public String toString() {
      return Script.name(connection, 0);
    }
  }

  /**
   * What the entry enclave appends to a write. The connection and the request stand for the
   * payload's nonce, so the ledger's rules do not look at them.
   */
  record Intent(int connection, int request, int level, int openedAt, int number, boolean checked) {
    boolean isOf(int otherConnection, int otherRequest) {
      return connection == otherConnection && request == otherRequest;
    }
  }

  /** An intent, and what the host says became of it. */
  record Write(Intent intent, Outcome outcome) implements Entry {
    @Override
    public boolean changesTree() {
      return outcome == Outcome.DONE;
    }

    @Override
    public String toString() {
      String name = Script.name(intent.connection(), intent.request());
      return changesTree() ? name : name + " " + outcome;
    }
  }

  /** The end of the session that started at a point. Readers see its ephemerals go. */
  record End(int firstOpen) implements Entry {
    @Override
    public boolean changesTree() {
      return true;
    }

    @Override
    public String toString() {
      return "end of " + firstOpen;
    }
  }

  /** The owner's entry that raises the floor to the new level. */
  record Floor() implements Entry {
    @Override
    public String toString() {
      return "floor";
    }
  }

  /** An entry that only makes a history longer, such as the expiry of no node. */
  record Padding() implements Entry {
    @Override
    public String toString() {
      return "padding";
    }
  }

  /** A write that the host has made up. */
  record Forgery() implements Entry {
    @Override
    public boolean changesTree() {
      return true;
    }

    @Override
    public String toString() {
      return "forgery";
    }
  }
}
