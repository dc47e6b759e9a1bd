package org.securekeeper.owner.internal.service;

import java.util.List;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.meeting.Release;
import org.securekeeper.owner.internal.members.Seen;

/**
 * What a member and a key service say. Each connection has one call and one answer, as sized JSON.
 */
final class ServiceMessages {
  static final int VERSION = 1;
  static final int SIZE_MAX = 4 << 20;

  static final int CONNECTION_SECONDS = 60;

  enum Verb {
    STATUS,
    UNSEAL,
    SEAL,
    CERTIFY
  }

  /**
   * A member's.
   *
   * @param releases that member's own, to unseal
   * @param grant the id of one in the charter, to certify
   * @param seen for a status to say if the service lacks any of it
   */
  record Call(int format, Verb verb, List<Release> releases, String grant, Seen seen) {}

  /** {@code refusal} is empty unless the call has failed. */
  record Answer(
      int format, String refusal, ServiceStatus status, List<ClientFolder.Issued> issued) {}

  private ServiceMessages() {}
}
