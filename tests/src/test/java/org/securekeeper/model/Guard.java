package org.securekeeper.model;

/** A rule of docs/ledger.md that the model can do without. */
enum Guard {
  // The ledger accepts an entry.

  /** The session of the open that a write cites has not ended. */
  LIVE_SESSION,
  /** The open that a write cites is its session's latest. */
  LATEST_OPEN,
  /** A write's number is above its connection's last. */
  NUMBER_IS_NEW,
  /** A write's number skips none. */
  NUMBER_SKIPS_NONE,
  /** A failed write uses its number up. */
  FAILURE_IS_FINAL,
  /** An open that resumes a session cites the zxid of that session's first open. */
  RESUME_CITES_FIRST_OPEN,
  /** That session has no open after the point of the greeting that this one cites. */
  RESUME_IS_NOT_OVERTAKEN,
  /** An open that starts a session finds none of that id. */
  START_FINDS_NO_SESSION,
  /** Each entry has a higher zxid than the last, so that no two sessions share a password. */
  ZXIDS_RISE,
  /** An intent's level is not below the floor. */
  INTENT_REACHES_FLOOR,
  /** A write succeeds only if the index allows it. */
  INDEX_ALLOWS_SUCCESS,
  /** A failure that the index contradicts gets no voucher. */
  INDEX_CONFIRMS_FAILURE,
  /** No node is written without an intent. */
  WRITE_HAS_INTENT,

  // The entry enclave passes a request on, or releases a reply.

  /** An open has a random number, so that no other open's voucher fits it. */
  OPEN_IS_UNIQUE,
  /** An open's voucher is of the incarnation that gave the greeting. */
  OPEN_FOLLOWS_GREETING,
  /** Requests are held back until the open is witnessed. */
  REQUESTS_WAIT_FOR_OPEN,
  /** The voucher fits the reply. */
  VOUCHER_FITS,
  /** The voucher is of the connection's incarnation. */
  VOUCHER_OF_INCARNATION,
  /** A read's voucher reaches the position. */
  READ_REACHES_POSITION,
  /** A write's voucher lies after the position. */
  WRITE_AFTER_POSITION,
  /** A voucher that starts after the position has its start anchored. */
  START_IS_ANCHORED,
  /** It takes a majority to anchor a start. */
  ANCHORS_OF_MAJORITY,
  /** The anchors are of the connection's incarnation. */
  ANCHORS_OF_INCARNATION,
  /** The anchors that make a majority are all of one term. */
  ANCHORS_OF_ONE_TERM,
  /** The position moves to the start of a later voucher. */
  POSITION_MOVES,
  /** Replies come in the order of their requests. */
  REPLIES_IN_ORDER,
  /** The bundle's level is not below the voucher's floor. */
  BUNDLE_REACHES_FLOOR,

  // A witness stores or anchors a checkpoint.

  /** A newer checkpoint extends the witness's own. */
  CHECKPOINT_EXTENDS,
  /** Any other checkpoint is anchored only if it is a prefix of the witness's own. */
  PREFIX_MATCHES,
  /** A witness that anchors a prefix keeps its own checkpoint. */
  PREFIX_IS_NOT_STORED,
  /** A takeover needs the statements of a majority. */
  STATEMENTS_OF_MAJORITY,
  /** Those statements are all for one incarnation. */
  STATEMENTS_OF_ONE_INCARNATION,
  /** The checkpoint that is taken over is the shortest of them. */
  SHORTEST_STATEMENT,
  /** It is no shorter than the witness's own. */
  TAKEOVER_IS_NO_SHORTER,
  /** Nor is its floor lower than that of the witness's own. */
  TAKEOVER_KEEPS_FLOOR,
  /** A witness that was told to demand the floor accepts no submission below it. */
  FLOOR_IS_DEMANDED,
  /** A witness that is shown a statement of its own from beyond its checkpoint stops for good. */
  ROLLED_BACK_WITNESS_STOPS,

  // The owner raises the floor, or changes the witnesses.

  /** Provisioning succeeds only once a majority of witnesses have the floor. */
  PROVISION_WAITS_FOR_MAJORITY,
  /** A new set starts only after a majority of the old one is retired. */
  MAJORITY_IS_RETIRED,
  /** A retired witness stores nothing more. */
  RETIRED_WITNESS_IS_SILENT,
  /** The new set starts from the longest of the retired witnesses' checkpoints. */
  SEED_IS_LONGEST,
  /** That checkpoint contains each of theirs that is no longer. */
  SEED_CONTAINS_OTHERS,
  /** The new set demands the floor if any of the retired witnesses did. */
  DEMAND_CARRIES_OVER
}
