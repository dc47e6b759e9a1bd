package org.securekeeper.host;

import org.securekeeper.protocol.internal.messages.Messages;

/** The host's fixed limits. */
@Deprecated
public final class Limits {
  public static final int CLOSING_SECONDS =
      org.securekeeper.host.internal.connection.Limits.CLOSING_SECONDS;
  public static final int PROVISIONING_SECONDS = Messages.CONVERSATION_SECONDS;

  private Limits() {}
}
