package org.securekeeper.model;

import java.util.List;
import org.securekeeper.model.Entry.Intent;
import org.securekeeper.model.Entry.Outcome;
import org.securekeeper.model.Entry.Write;
import org.securekeeper.model.Observations.Answer;

/** The four promises of a verified deployment, clause by clause. */
enum Promise {
  /** Of any two answers, one shows a prefix of the changes that the other shows. */
  ONE_HISTORY,

  // True writes.

  /** An acknowledged write is in each answer that shows as many changes. */
  ACKNOWLEDGED_WRITE_STAYS,
  /** A write that its client saw fail is in no answer. */
  FAILED_WRITE_HAS_NO_EFFECT,
  /** Each write that an answer shows was sent by a client. */
  NO_FORGED_WRITE,
  /** No write takes effect twice. */
  NO_WRITE_TWICE,
  /** A write comes after its connection's earlier writes and, if acknowledged, earlier reads. */
  WRITES_IN_ORDER,
  /** A write takes effect only after each earlier one of its connection has done so or failed. */
  NO_LOST_PREDECESSOR,
  /** A checked write succeeds only at its version, and is told "bad version" only at another. */
  VERSION_CHECK_HOLDS,
  /** No write takes effect after its client's session has ended. */
  NO_WRITE_OF_ENDED_SESSION,
  /** Each answer on a connection shows all that its client's former connections will ever write. */
  NO_WRITE_OF_SUPERSEDED_CONNECTION,
  /** A client never writes under a session id that still owns what another client has written. */
  NO_INHERITED_SESSION,

  // True reads.

  /** A read shows no less than its connection's earlier answers. */
  READS_NEVER_GO_BACK,
  /** A connection is shown no less than anyone was before it began. */
  CONNECT_SEES_ALL,
  /** A read shows each earlier write of its connection that ever takes effect. */
  NO_READ_OVERTAKES_A_WRITE,

  // Revocation.

  /** No revoked client's write is, or follows, one that was sent after provisioning succeeded. */
  NO_REVOKED_WRITE,
  /** No revoked client is shown a write that was sent after provisioning succeeded. */
  NO_REVOKED_READ,

  /** Besides the four: a host that withholds a demanded floor gets no new write answered. */
  DEMAND_STOPS_A_WITHHOLDING_HOST;

  boolean isBroken(Observations seen) {
    return switch (this) {
      case ONE_HISTORY -> seen.anyTwo(Promise::diverge);
      case ACKNOWLEDGED_WRITE_STAYS ->
          seen.anyTwo(
              (a, b) -> seen.isAcknowledged(a) && b.changes() >= a.changes() && !b.showsWriteOf(a));
      case FAILED_WRITE_HAS_NO_EFFECT ->
          seen.anyTwo((a, b) -> a.outcome() != Outcome.DONE && b.showsWriteOf(a));
      case NO_FORGED_WRITE -> seen.any(a -> a.view().changes().contains(new Entry.Forgery()));
      case NO_WRITE_TWICE -> seen.anyWrite(List::contains);
      case WRITES_IN_ORDER ->
          seen.anyWrite(Promise::followsItsSuccessor)
              || seen.anyTwo(
                  (a, b) -> a.precedes(b) && seen.isAcknowledged(b) && a.showsWriteOf(b));
      case NO_LOST_PREDECESSOR ->
          seen.anyWrite((before, write) -> lacksPredecessor(seen, before, write.intent()));
      case VERSION_CHECK_HOLDS ->
          seen.anyWrite(Promise::skipsItsCheck)
              || seen.any(a -> a.outcome() == Outcome.BAD_VERSION && a.view().writes().isEmpty());
      case NO_WRITE_OF_ENDED_SESSION ->
          seen.anyWrite(
              (before, write) -> before.contains(seen.endOfSession(write.intent().connection())));
      case NO_WRITE_OF_SUPERSEDED_CONNECTION ->
          seen.anyTwo((a, b) -> missesFormerConnection(seen, a, b));
      case NO_INHERITED_SESSION ->
          seen.anyWrite((before, write) -> inherits(seen, before, write.intent().connection()));
      case READS_NEVER_GO_BACK ->
          seen.anyTwo((a, b) -> a.precedes(b) && !seen.isWrite(b) && b.changes() < a.changes());
      case CONNECT_SEES_ALL ->
          seen.any(a -> a.changes() < seen.exchange(a.connection(), 0).changesKnown());
      case NO_READ_OVERTAKES_A_WRITE -> seen.anyTwo((a, b) -> !seen.isWrite(a) && overtakes(a, b));
      case NO_REVOKED_WRITE ->
          seen.anyWrite(
              (before, write) ->
                  seen.isRevoked(write.intent().connection())
                      && hasNewWrite(seen, Lists.plus(before, write)));
      case NO_REVOKED_READ ->
          seen.any(a -> seen.isRevoked(a.connection()) && hasNewWrite(seen, a.view().changes()));
      case DEMAND_STOPS_A_WITHHOLDING_HOST ->
          seen.any(a -> seen.exchange(a.connection(), a.request()).afterDemand())
              && !seen.aWitnessHasTheFloor();
    };
  }

  private static boolean diverge(Answer a, Answer b) {
    return a.changes() <= b.changes()
        && !b.view().changes().subList(0, a.changes()).equals(a.view().changes());
  }

  private static boolean followsItsSuccessor(List<Entry> before, Write write) {
    return before.stream()
        .anyMatch(
            entry ->
                entry instanceof Write other
                    && other.intent().connection() == write.intent().connection()
                    && other.intent().request() > write.intent().request());
  }

  private static boolean lacksPredecessor(Observations seen, List<Entry> before, Intent intent) {
    long present =
        before.stream()
            .filter(Write.class::isInstance)
            .map(entry -> ((Write) entry).intent())
            .filter(other -> other.connection() == intent.connection())
            .filter(other -> other.request() < intent.request())
            .distinct()
            .count();
    return present < seen.scenario().script(intent.connection()).writesBefore(intent.request());
  }

  private static boolean skipsItsCheck(List<Entry> before, Write write) {
    return write.intent().checked()
        && before.stream().anyMatch(entry -> entry instanceof Write && entry.changesTree());
  }

  private static boolean inherits(Observations seen, List<Entry> before, int connection) {
    return before.stream()
        .filter(Write.class::isInstance)
        .map(entry -> ((Write) entry).intent().connection())
        .filter(other -> seen.scenario().shareAnId(connection, other))
        .anyMatch(other -> !before.contains(seen.endOfSession(other)));
  }

  private static boolean missesFormerConnection(Observations seen, Answer a, Answer other) {
    return missing(a, other).stream()
        .anyMatch(intent -> seen.scenario().supersedes(a.connection(), intent.connection()));
  }

  private static boolean overtakes(Answer a, Answer other) {
    return missing(a, other).stream()
        .filter(intent -> intent.connection() == a.connection())
        .anyMatch(intent -> intent.request() < a.request());
  }

  /** Returns the writes that the other answer shows, and the first does not. */
  private static List<Intent> missing(Answer a, Answer other) {
    return other.view().writes().stream()
        .map(Write::intent)
        .filter(intent -> !a.view().shows(intent.connection(), intent.request()))
        .toList();
  }

  private static boolean hasNewWrite(Observations seen, List<Entry> entries) {
    return entries.stream()
        .anyMatch(entry -> entry instanceof Write write && seen.exchange(write).afterProvision());
  }
}
