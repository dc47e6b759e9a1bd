package org.securekeeper.owner.internal.state;

import java.io.IOException;

/** There is proof that the owner's folder is an outdated copy. Asking again will not help. */
public final class BehindException extends IOException {
  private BehindException(String message) {
    super(message);
  }

  /** A replica has shown a deposit from a newer copy. */
  public static BehindException ofReplicas() {
    return new BehindException(
        "This owner's folder is behind: a replica was provisioned from a newer copy of it, whose"
            + " revocations and keys this one could undo. Use that copy, or run 'securekeeper catch-up'.");
  }

  /** A witness has a floor that no bundle of this folder reaches. */
  public static BehindException ofWitnesses(long floor) {
    return new BehindException(
        "This owner's folder is behind: a witness has floor %d, which a newer copy raised, and whose revocations this one could undo. Use that copy, or run 'securekeeper catch-up'."
            .formatted(floor));
  }

  /** A payload is under a key of this deployment that the folder has not heard of. */
  public static BehindException ofData(int key) {
    return new BehindException(
        "This owner's folder is behind: the data is sound, and has key %d, which a newer copy made. Use that copy, or run 'securekeeper catch-up'."
            .formatted(key));
  }
}
