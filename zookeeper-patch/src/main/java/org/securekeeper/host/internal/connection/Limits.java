package org.securekeeper.host.internal.connection;

/** The fixed limits on a client's connection. */
public final class Limits {
  /** As long as stock's TLS handler waits. */
  public static final int HANDSHAKE_SECONDS = 10;

  /** How long a newcomer waits for its handshake to begin. Most clients give up sooner. */
  static final int QUEUE_SECONDS = 60;

  /** How long a refused client has to read its alert. */
  static final int ALERT_SECONDS = 2;

  /** How long a closing connection has to read its last replies. */
  public static final int CLOSING_SECONDS = 30;

  /** When more bytes of replies than this wait for a client, its requests wait too. */
  static final int UNSENT_BYTES = 4 << 20;

  private Limits() {}
}
