package org.securekeeper.host;

/** The host's fixed limits. */
public final class Limits {
  /** As long as stock's TLS handler waits. */
  static final int HANDSHAKE_SECONDS = 10;

  /** After this, an unfinished handshake gives its seat to a newcomer that finds none. */
  static final int STALLED_SECONDS = 2;

  /** For a closing connection to read its last replies. */
  public static final int CLOSING_SECONDS = 30;

  /** Of replies that wait for a client, above which its requests wait too. */
  static final int UNSENT_BYTES = 4 << 20;

  /**
   * For a whole provisioning conversation, at both of its ends. The owner may fetch collateral in
   * it, and a host cannot hold the owner up for longer by answering slowly.
   */
  public static final int PROVISIONING_SECONDS = 120;

  private Limits() {}
}
