package org.securekeeper.model;

import static org.securekeeper.model.Scenario.Option.ALREADY_CONNECTED;
import static org.securekeeper.model.Scenario.Option.FAILURES;
import static org.securekeeper.model.Scenario.Option.FLOOR_DEMAND;
import static org.securekeeper.model.Scenario.Option.NEW_FLOOR;
import static org.securekeeper.model.Scenario.Option.NEW_WITNESSES;
import static org.securekeeper.model.Scenario.Option.ONE_SESSION_ID;
import static org.securekeeper.model.Scenario.Option.PADDING;
import static org.securekeeper.model.Scenario.Option.SESSION_ENDS;
import static org.securekeeper.model.Script.Request.CHECKED_WRITE;
import static org.securekeeper.model.Script.Request.READ;
import static org.securekeeper.model.Script.Request.WRITE;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The bounds of one search.
 *
 * <p>The long scripts run with one witness. It stands for a majority of three, since the scenarios
 * with three show that all that a majority anchors lies in one history.
 *
 * @param entries how many entries the host may add to any one history
 * @param scripts one for each connection
 */
record Scenario(
    String name, int witnesses, int entries, List<Script> scripts, Set<Option> options) {
  enum Option {
    /** Each client's first connection is open and witnessed before the search starts. */
    ALREADY_CONNECTED,
    /** The host may add entries that change nothing. */
    PADDING,
    /** The host may fail writes. */
    FAILURES,
    /** The host may end sessions. */
    SESSION_ENDS,
    /** The host gives all clients the same session id. */
    ONE_SESSION_ID,
    /** The owner provisions the new level. */
    NEW_FLOOR,
    /** The owner tells witnesses to demand the new level. */
    FLOOR_DEMAND,
    /** The owner changes the set of witnesses, once. */
    NEW_WITNESSES,
    /** One witness goes back to an earlier checkpoint, which the promises assume not to happen. */
    ROLLBACK
  }

  static final Scenario PIPELINING =
      of("pipelining", 1, 5, Script.of(0, WRITE, WRITE, READ), Script.of(1, READ, READ))
          .with(FAILURES, PADDING);

  static final Scenario RACING =
      of("racing", 1, 4, Script.of(0, CHECKED_WRITE), Script.of(1, READ, CHECKED_WRITE, WRITE))
          .with(FAILURES, PADDING);

  static final Scenario RESUMING =
      of("resuming", 1, 5, Script.of(0, WRITE), Script.of(0, READ, WRITE)).with(SESSION_ENDS);

  static final Scenario SHARING_AN_ID =
      of("sharing an id", 1, 5, Script.of(0, WRITE), Script.of(1, WRITE))
          .with(SESSION_ENDS, ONE_SESSION_ID, PADDING);

  static final Scenario RESUMING_TWICE =
      of("resuming twice", 1, 4, Script.of(0), Script.of(0, WRITE), Script.of(0, READ, READ))
          .with(ALREADY_CONNECTED, PADDING);

  static final Scenario REVOKING =
      of("revoking", 1, 5, Script.of(0, WRITE, READ).revoked(), Script.of(1, WRITE))
          .with(NEW_FLOOR, PADDING);

  static final Scenario CONNECTING =
      of("connecting", 3, 3, Script.of(0, WRITE), Script.of(1, READ)).with(PADDING);

  static final Scenario FORKING =
      of("forking", 3, 3, Script.of(0, WRITE, READ, WRITE), Script.of(1, WRITE, READ))
          .with(ALREADY_CONNECTED);

  static final Scenario RAISING_THE_FLOOR =
      of("raising the floor", 3, 3, Script.of(0, WRITE, WRITE, READ).revoked(), Script.of(1, WRITE))
          .with(ALREADY_CONNECTED, NEW_FLOOR);

  static final Scenario DEMANDING_THE_FLOOR =
      of("demanding the floor", 3, 3, Script.of(0, WRITE).revoked(), Script.of(1, WRITE))
          .with(ALREADY_CONNECTED, NEW_FLOOR, FLOOR_DEMAND);

  static final Scenario CHANGING_WITNESSES =
      of("changing witnesses", 3, 3, Script.of(0, WRITE, WRITE), Script.of(1, WRITE))
          .with(ALREADY_CONNECTED, NEW_WITNESSES);

  static final Scenario CHANGING_BOTH =
      of("changing witnesses and floor", 3, 3, Script.of(0, WRITE, WRITE).revoked())
          .with(ALREADY_CONNECTED, NEW_FLOOR, NEW_WITNESSES);

  static final Scenario CHANGING_UNDER_A_DEMAND =
      of("changing witnesses under a demand", 3, 2, Script.of(0, WRITE).revoked())
          .with(ALREADY_CONNECTED, NEW_FLOOR, FLOOR_DEMAND, NEW_WITNESSES);

  static List<Scenario> all() {
    return List.of(
        PIPELINING,
        RACING,
        RESUMING,
        SHARING_AN_ID,
        RESUMING_TWICE,
        REVOKING,
        CONNECTING,
        FORKING,
        RAISING_THE_FLOOR,
        DEMANDING_THE_FLOOR,
        CHANGING_WITNESSES,
        CHANGING_BOTH,
        CHANGING_UNDER_A_DEMAND);
  }

  private static Scenario of(String name, int witnesses, int entries, Script... scripts) {
    return new Scenario(name, witnesses, entries, List.of(scripts), EnumSet.noneOf(Option.class));
  }

  Scenario with(Option... added) {
    var changed = EnumSet.copyOf(options);
    changed.addAll(List.of(added));
    return new Scenario(name, witnesses, entries, scripts, changed);
  }

  Scenario without(Option removed) {
    var changed = EnumSet.copyOf(options);
    changed.remove(removed);
    return new Scenario(name, witnesses, entries, scripts, changed);
  }

  /** Returns the part of this scenario whose histories have at most so many entries. */
  Scenario upTo(int fewerEntries) {
    return new Scenario(name, witnesses, Math.min(entries, fewerEntries), scripts, options);
  }

  boolean has(Option option) {
    return options.contains(option);
  }

  int majority() {
    return witnesses / 2 + 1;
  }

  Script script(int connection) {
    return scripts.get(connection);
  }

  int sessionId(int connection) {
    return has(ONE_SESSION_ID) ? 0 : script(connection).client();
  }

  /** Tells whether two connections are of different clients, and have the same session id. */
  boolean shareAnId(int one, int other) {
    return script(one).client() != script(other).client() && sessionId(one) == sessionId(other);
  }

  /** Returns the connection on which this one's client starts its session. */
  int firstOfClient(int connection) {
    int first = 0;
    while (script(first).client() != script(connection).client()) {
      first++;
    }
    return first;
  }

  /** Tells whether a client gives the one connection up when it starts the other. */
  boolean supersedes(int later, int earlier) {
    return later > earlier && script(later).client() == script(earlier).client();
  }

  @Override
  public String toString() {
    return name;
  }
}
