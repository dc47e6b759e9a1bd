package org.securekeeper.model;

import static org.securekeeper.model.Promise.ACKNOWLEDGED_WRITE_STAYS;
import static org.securekeeper.model.Promise.CONNECT_SEES_ALL;
import static org.securekeeper.model.Promise.DEMAND_STOPS_A_WITHHOLDING_HOST;
import static org.securekeeper.model.Promise.FAILED_WRITE_HAS_NO_EFFECT;
import static org.securekeeper.model.Promise.NO_FORGED_WRITE;
import static org.securekeeper.model.Promise.NO_INHERITED_SESSION;
import static org.securekeeper.model.Promise.NO_LOST_PREDECESSOR;
import static org.securekeeper.model.Promise.NO_READ_OVERTAKES_A_WRITE;
import static org.securekeeper.model.Promise.NO_REVOKED_READ;
import static org.securekeeper.model.Promise.NO_REVOKED_WRITE;
import static org.securekeeper.model.Promise.NO_WRITE_OF_ENDED_SESSION;
import static org.securekeeper.model.Promise.NO_WRITE_OF_SUPERSEDED_CONNECTION;
import static org.securekeeper.model.Promise.NO_WRITE_TWICE;
import static org.securekeeper.model.Promise.ONE_HISTORY;
import static org.securekeeper.model.Promise.READS_NEVER_GO_BACK;
import static org.securekeeper.model.Promise.VERSION_CHECK_HOLDS;
import static org.securekeeper.model.Promise.WRITES_IN_ORDER;
import static org.securekeeper.model.Scenario.CHANGING_UNDER_A_DEMAND;
import static org.securekeeper.model.Scenario.CHANGING_WITNESSES;
import static org.securekeeper.model.Scenario.CONNECTING;
import static org.securekeeper.model.Scenario.DEMANDING_THE_FLOOR;
import static org.securekeeper.model.Scenario.FORKING;
import static org.securekeeper.model.Scenario.PIPELINING;
import static org.securekeeper.model.Scenario.RACING;
import static org.securekeeper.model.Scenario.RAISING_THE_FLOOR;
import static org.securekeeper.model.Scenario.RESUMING;
import static org.securekeeper.model.Scenario.RESUMING_TWICE;
import static org.securekeeper.model.Scenario.REVOKING;
import static org.securekeeper.model.Scenario.SHARING_AN_ID;

/**
 * A promise that breaks without some guard, and where. Each scenario here is part of one in which
 * the whole protocol keeps all its promises. It is cut down so that the search ends soon.
 */
record Breach(Promise promise, Scenario scenario) {
  private static final Scenario ONE_FORK = FORKING.upTo(1);

  static Breach without(Guard guard) {
    return switch (guard) {
      case LIVE_SESSION -> new Breach(NO_WRITE_OF_ENDED_SESSION, RESUMING.upTo(3));
      case LATEST_OPEN -> new Breach(NO_WRITE_OF_SUPERSEDED_CONNECTION, RESUMING.upTo(4));
      case NUMBER_IS_NEW -> new Breach(NO_WRITE_TWICE, PIPELINING.upTo(3));
      case NUMBER_SKIPS_NONE -> new Breach(NO_LOST_PREDECESSOR, PIPELINING.upTo(3));
      case FAILURE_IS_FINAL -> new Breach(FAILED_WRITE_HAS_NO_EFFECT, PIPELINING.upTo(4));
      case RESUME_CITES_FIRST_OPEN, ZXIDS_RISE -> new Breach(NO_WRITE_OF_ENDED_SESSION, RESUMING);
      case RESUME_IS_NOT_OVERTAKEN, OPEN_FOLLOWS_GREETING ->
          new Breach(NO_WRITE_OF_SUPERSEDED_CONNECTION, RESUMING_TWICE.upTo(3));
      case START_FINDS_NO_SESSION -> new Breach(NO_INHERITED_SESSION, SHARING_AN_ID.upTo(4));
      case INTENT_REACHES_FLOOR -> new Breach(NO_REVOKED_WRITE, REVOKING);
      case INDEX_ALLOWS_SUCCESS, INDEX_CONFIRMS_FAILURE -> new Breach(VERSION_CHECK_HOLDS, RACING);
      case WRITE_HAS_INTENT -> new Breach(NO_FORGED_WRITE, PIPELINING.upTo(2));
      case OPEN_IS_UNIQUE -> new Breach(CONNECT_SEES_ALL, CONNECTING.upTo(2));
      case REQUESTS_WAIT_FOR_OPEN -> new Breach(NO_LOST_PREDECESSOR, RACING.upTo(3));
      case VOUCHER_FITS, VOUCHER_OF_INCARNATION -> new Breach(ONE_HISTORY, ONE_FORK);
      case READ_REACHES_POSITION, POSITION_MOVES -> new Breach(READS_NEVER_GO_BACK, ONE_FORK);
      case WRITE_AFTER_POSITION -> new Breach(WRITES_IN_ORDER, RACING.upTo(2));
      case START_IS_ANCHORED, ANCHORS_OF_MAJORITY, ANCHORS_OF_INCARNATION, PREFIX_MATCHES ->
          new Breach(ONE_HISTORY, ONE_FORK);
      case ANCHORS_OF_ONE_TERM -> new Breach(ONE_HISTORY, CHANGING_WITNESSES.upTo(1));
      case REPLIES_IN_ORDER -> new Breach(NO_READ_OVERTAKES_A_WRITE, ONE_FORK);
      case BUNDLE_REACHES_FLOOR -> new Breach(NO_REVOKED_READ, REVOKING);
      case CHECKPOINT_EXTENDS -> new Breach(ACKNOWLEDGED_WRITE_STAYS, FORKING.upTo(2));
      case PREFIX_IS_NOT_STORED,
          STATEMENTS_OF_MAJORITY,
          STATEMENTS_OF_ONE_INCARNATION,
          SHORTEST_STATEMENT,
          TAKEOVER_IS_NO_SHORTER ->
          new Breach(ACKNOWLEDGED_WRITE_STAYS, ONE_FORK);
      case TAKEOVER_KEEPS_FLOOR -> new Breach(NO_REVOKED_WRITE, RAISING_THE_FLOOR);
      case PROVISION_WAITS_FOR_MAJORITY -> new Breach(NO_REVOKED_WRITE, RAISING_THE_FLOOR.upTo(2));
      case FLOOR_IS_DEMANDED ->
          new Breach(DEMAND_STOPS_A_WITHHOLDING_HOST, DEMANDING_THE_FLOOR.upTo(1));
      case MAJORITY_IS_RETIRED, RETIRED_WITNESS_IS_SILENT, SEED_IS_LONGEST, SEED_CONTAINS_OTHERS ->
          new Breach(ACKNOWLEDGED_WRITE_STAYS, CHANGING_WITNESSES.upTo(1));
      case DEMAND_CARRIES_OVER ->
          new Breach(DEMAND_STOPS_A_WITHHOLDING_HOST, CHANGING_UNDER_A_DEMAND.upTo(1));
      case ROLLED_BACK_WITNESS_STOPS ->
          throw new IllegalArgumentException("No promise rests on " + guard);
    };
  }
}
