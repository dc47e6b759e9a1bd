package org.securekeeper.history.internal.tenants;

import org.apache.zookeeper.Quotas;

/** Which of ZooKeeper's quotas a tenant may have. Every replica sets them up at every start. */
public final class QuotaNodes {
  /** Each quota's subtree is counted by itself, so this bounds how often a node is counted. */
  private static final int DEPTH_MAX = 16;

  private static final String HOME = Quotas.quotaZookeeper + "/";
  private static final String LIMITS = "/" + Quotas.limitNode;
  private static final String STATS = "/" + Quotas.statNode;

  private QuotaNodes() {}

  /** Whether creating it has ZooKeeper count a subtree. */
  public static boolean isCounter(String path) {
    return path.startsWith(HOME) && path.endsWith(STATS);
  }

  /**
   * True of any path but a quota's that is too deep, or that ZooKeeper would cut in the wrong
   * place. An owner can find a name whose ciphertext starts like the name of the limits.
   */
  public static boolean isBearable(String path) {
    if (!path.startsWith(HOME) || !(path.endsWith(LIMITS) || path.endsWith(STATS))) {
      return true;
    }
    String bound = path.substring(Quotas.quotaZookeeper.length(), path.lastIndexOf('/'));
    return !bound.isEmpty()
        && !bound.contains(LIMITS)
        && bound.chars().filter(c -> c == '/').count() <= DEPTH_MAX;
  }
}
