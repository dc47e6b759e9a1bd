package org.securekeeper.owner.internal.state;

import java.io.IOException;

/** There is proof that the owner's folder is an outdated copy. Asking again will not help. */
public final class BehindException extends IOException {
  private final transient CharterMark charter;

  private BehindException(String message) {
    this(message, CharterMark.NONE);
  }

  private BehindException(String message, CharterMark charter) {
    super(message);
    this.charter = charter;
  }

  /** One that is known to exist. Its number is 0 if the folder lacks something else. */
  public CharterMark charter() {
    return charter;
  }

  /** A replica has shown a deposit from a newer copy. */
  public static BehindException ofReplicas() {
    return new BehindException(
        "This owner's folder is behind: a replica was provisioned from a newer copy of it, whose"
            + " revocations and keys this one could undo. Use that copy, or run 'securekeeper catch-up'.");
  }

  /** Another copy of a shared folder has acted under a charter that this one lacks. */
  static BehindException ofCharter(Object source, CharterMark theirs, int ours) {
    return new BehindException(
        theirs.number() > ours
            ? "This folder is behind: %s is under charter %d, and the folder ends at charter %d. Get the newer files. Its hash is %s."
                .formatted(source, theirs.number(), ours, theirs.hash())
            : "Two proposals on one parent have been applied: %s is under another charter %d than this folder has. Its hash is %s."
                .formatted(source, theirs.number(), theirs.hash()),
        theirs);
  }

  /** Another copy has made keys or witnesses that no charter of this shared folder has. */
  static BehindException ofKeys(Object source) {
    return new BehindException(
        "This folder is behind: %s has a key set or witnesses that no charter here has. Another copy of the folder has made them."
            .formatted(source));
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
