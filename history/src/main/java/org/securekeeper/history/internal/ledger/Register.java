package org.securekeeper.history.internal.ledger;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.protocol.internal.IntentType;

/**
 * The host's copy of what decides whether a ledger accepts an intent: its sessions, its floor and
 * its size. None of that is secret. It is for one thread at a time.
 */
public final class Register {
  /**
   * A session as the ledger knows it.
   *
   * @param birth the zxid of its first open
   * @param opened the point of its last open
   * @param heard how many writes have cited that
   */
  public record Session(long birth, long opened, long heard) {}

  private final Map<Long, Session> sessions;
  private long size;
  private long floor;

  Register(Map<Long, Session> sessions, long size, long floor) {
    this.sessions = new HashMap<>(sessions);
    this.size = size;
    this.floor = floor;
  }

  Register copy() {
    return new Register(sessions, size, floor);
  }

  public Map<Long, Session> sessions() {
    return Collections.unmodifiableMap(sessions);
  }

  public boolean isBelowFloor(Intent intent) {
    return intent.level() < floor;
  }

  /** Whether {@code intent} is the next of that session, or can open it. */
  public boolean fits(long session, Intent intent) {
    Session known = sessions.get(session);
    return switch (intent.type()) {
      case IntentType.WRITE, IntentType.NOTED, IntentType.READ ->
          known != null && known.opened == intent.cited() && known.heard == intent.number();
      case IntentType.START -> known == null;
      case IntentType.RESUME -> known != null && known.birth == intent.cited();
      default -> intent.type() == IntentType.FLOOR || intent.type() == IntentType.FORGET;
    };
  }

  /** Whether the session has had an open since the connection of this one began its handshake. */
  public boolean isOvertaken(long session, Intent intent) {
    Session known = sessions.get(session);
    return intent.type() == IntentType.RESUME && known != null && known.opened > intent.number();
  }

  /** Follows a transaction that has this intent. */
  public void accept(TxnHeader header, Intent intent) {
    size++;
    long id = header.getClientId();
    switch (intent.type()) {
      case IntentType.WRITE, IntentType.NOTED, IntentType.READ ->
          sessions.computeIfPresent(
              id, (same, was) -> new Session(was.birth, was.opened, was.heard + 1));
      case IntentType.START -> sessions.put(id, new Session(header.getZxid(), size, 0));
      case IntentType.RESUME -> sessions.put(id, new Session(intent.cited(), size, 0));
      case IntentType.FLOOR -> floor = intent.level();
      default -> {}
    }
  }

  /** Whether a transaction that has no intent is an entry all the same. */
  public boolean isExpiry(TxnHeader header) {
    return header.getType() == OpCode.deleteContainer
        || (header.getType() == OpCode.closeSession && sessions.containsKey(header.getClientId()));
  }

  /** Follows such a transaction. */
  public void acceptExpiry(TxnHeader header) {
    size++;
    sessions.remove(header.getClientId());
  }
}
