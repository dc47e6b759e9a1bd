package org.securekeeper.history.internal.tenants;

/**
 * How a transaction without a session names its tenant: in its xid. That also has the replica that
 * made the request, since a follower tells its own commits by session and xid.
 */
public final class Tags {
  /** In the place of a mount's number, for an {@link Order}. */
  public static final int PROVIDER = 0;

  static final int NUMBER_MAX = 8_000_000;

  private Tags() {}

  public static int xid(int number, long replica) {
    return Integer.MIN_VALUE | number << Byte.SIZE | (int) (replica & 0xff);
  }

  static int numberIn(int xid) {
    return (xid & Integer.MAX_VALUE) >> Byte.SIZE;
  }

  public static boolean isOrder(long session, int xid) {
    return session == 0 && numberIn(xid) == PROVIDER;
  }
}
