package org.securekeeper.model;

import static org.securekeeper.model.Guard.FAILURE_IS_FINAL;
import static org.securekeeper.model.Guard.INDEX_ALLOWS_SUCCESS;
import static org.securekeeper.model.Guard.INDEX_CONFIRMS_FAILURE;
import static org.securekeeper.model.Guard.INTENT_REACHES_FLOOR;
import static org.securekeeper.model.Guard.LATEST_OPEN;
import static org.securekeeper.model.Guard.LIVE_SESSION;
import static org.securekeeper.model.Guard.NUMBER_IS_NEW;
import static org.securekeeper.model.Guard.NUMBER_SKIPS_NONE;
import static org.securekeeper.model.Guard.RESUME_CITES_FIRST_OPEN;
import static org.securekeeper.model.Guard.RESUME_IS_NOT_OVERTAKEN;
import static org.securekeeper.model.Guard.START_FINDS_NO_SESSION;
import static org.securekeeper.model.Guard.WRITE_HAS_INTENT;
import static org.securekeeper.model.Guard.ZXIDS_RISE;

import org.securekeeper.model.Entry.End;
import org.securekeeper.model.Entry.Floor;
import org.securekeeper.model.Entry.Intent;
import org.securekeeper.model.Entry.Open;
import org.securekeeper.model.Entry.Outcome;
import org.securekeeper.model.Entry.Padding;
import org.securekeeper.model.Entry.Write;

/** The rules under which a ledger accepts an entry, and vouches for it. */
record Ledger(Guards guards) {
  boolean accepts(History history, Entry entry) {
    if (entry instanceof Open open) {
      return reachesFloor(history, open.level()) && mayOpen(history, open);
    }
    if (entry instanceof Write write) {
      Intent intent = write.intent();
      return reachesFloor(history, intent.level())
          && citesLatestOpen(history, intent)
          && hasNextNumber(history, intent)
          && guards.pass(INDEX_ALLOWS_SUCCESS, !write.changesTree() || fits(history, intent));
    }
    if (entry instanceof End end) {
      return end.firstOpen() <= history.size()
          && history.at(end.firstOpen()) instanceof Open open
          && firstOpen(history, open.session()) == end.firstOpen();
    }
    if (entry instanceof Floor) {
      return history.floor() < Script.NEW_LEVEL;
    }
    return guards.pass(WRITE_HAS_INTENT, entry instanceof Padding);
  }

  /** Tells whether a write that the ledger accepted after this history gets a voucher. */
  boolean vouches(History before, Write write) {
    return write.outcome() != Outcome.BAD_VERSION
        || guards.pass(INDEX_CONFIRMS_FAILURE, !fits(before, write.intent()));
  }

  /** Returns the zxid at a point. A host that is free to choose gives every entry the same. */
  int zxid(int point) {
    return guards.has(ZXIDS_RISE) ? point : 0;
  }

  private boolean reachesFloor(History history, int level) {
    return guards.pass(INTENT_REACHES_FLOOR, level >= history.floor());
  }

  private boolean mayOpen(History history, Open open) {
    int first = firstOpen(history, open.session());
    if (open.password() == Open.NEW_SESSION) {
      return guards.pass(START_FINDS_NO_SESSION, first == 0);
    }
    return first > 0
        && guards.pass(RESUME_CITES_FIRST_OPEN, open.password() == zxid(first))
        && guards.pass(
            RESUME_IS_NOT_OVERTAKEN, latestOpen(history, open.session()) <= open.greeted());
  }

  /** Returns the point of the last open with this session id, or 0 if there is none. */
  private static int latestOpen(History history, int session) {
    int point = history.size();
    while (point > 0 && !(history.at(point) instanceof Open open && open.session() == session)) {
      point--;
    }
    return point;
  }

  /** Returns the point at which the live session with this id started, or 0 if there is none. */
  private static int firstOpen(History history, int session) {
    for (int point = history.size(); point > 0; point--) {
      if (history.at(point) instanceof Open open
          && open.session() == session
          && open.password() == Open.NEW_SESSION) {
        return history.after(point).contains(new End(point)) ? 0 : point;
      }
    }
    return 0;
  }

  private boolean citesLatestOpen(History history, Intent intent) {
    int point = intent.openedAt();
    if (point > history.size() || !(history.at(point) instanceof Open cited)) {
      return false;
    }
    return guards.pass(LATEST_OPEN, latestOpen(history, cited.session()) == point)
        && guards.pass(LIVE_SESSION, firstOpen(history, cited.session()) > 0);
  }

  private boolean hasNextNumber(History history, Intent intent) {
    int last = 0;
    for (Entry entry : history.after(intent.openedAt())) {
      if (entry instanceof Write write
          && write.intent().openedAt() == intent.openedAt()
          && (write.changesTree() || guards.has(FAILURE_IS_FINAL))) {
        last = write.intent().number();
      }
    }
    return guards.pass(NUMBER_IS_NEW, intent.number() > last)
        && guards.pass(NUMBER_SKIPS_NONE, intent.number() <= last + 1);
  }

  private static boolean fits(History history, Intent intent) {
    return !intent.checked() || history.view().writes().isEmpty();
  }
}
