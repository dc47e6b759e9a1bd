package org.securekeeper.owner.internal.audit;

/**
 * One operation in the history.
 *
 * @param operation ZooKeeper's name for it; or purge, expire or charter, for an order of the
 *     owner's
 * @param version the zxid of the version that it has asked for; -1 for their list; else 0
 * @param outcome one of the constants here, or ZooKeeper's name for an error
 * @param hash of the payload that it has sent; empty if it has none
 */
public record Event(
    Actor actor, String operation, String path, long version, String outcome, byte[] hash) {
  /**
   * The operation for a shared folder's charter. Its number and hash stand for version and hash.
   */
  public static final String CHARTER = "charter";

  public static final String OK = "ok";

  /** The policy has let it through, and the history does not say how it has ended. */
  public static final String ALLOWED = "allowed";

  /** By the policy. ZooKeeper's ACLs give NOAUTH. */
  public static final String DENIED = "denied";

  /** Whether it is about {@code other}, or about a node below that. */
  public boolean liesUnder(String other) {
    return other.equals("/") || path.equals(other) || path.startsWith(other + "/");
  }
}
