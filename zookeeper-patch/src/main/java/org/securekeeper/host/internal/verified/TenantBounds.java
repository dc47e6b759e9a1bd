package org.securekeeper.host.internal.verified;

/** What the provider allows a verified tenant's history, as of now. */
public interface TenantBounds {
  /** In the ledger's index, where a list of versions counts as one. */
  int nodes();

  long archiveBytes();

  /** Of one answer from another replica, whose address is the tenant's word. */
  long pieceBytes();
}
