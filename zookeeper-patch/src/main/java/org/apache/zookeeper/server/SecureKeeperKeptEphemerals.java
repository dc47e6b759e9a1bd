package org.apache.zookeeper.server;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.KeptPaths;

/**
 * Bounds, for the gate, how much of a session's ephemerals is kept. They all go in one entry, which
 * a ledger must have room for.
 */
final class SecureKeeperKeptEphemerals {
  private final ZooKeeperServer server;
  private final Bookkeeper books;

  /** For each session, no less than the weight of those paths. */
  private final Map<Long, Long> weights = new HashMap<>();

  SecureKeeperKeptEphemerals(ZooKeeperServer server, Bookkeeper books) {
    this.server = server;
    this.books = books;
  }

  /** Whether one more can be kept. If so, it is counted. */
  boolean admits(long session, String path) {
    long added = KeptPaths.weightOf(path);
    Long known = weights.get(session);
    long weight = known != null && known + added <= KeptPaths.WEIGHT_MAX ? known : weigh(session);
    boolean fits = weight + added <= KeptPaths.WEIGHT_MAX;
    weights.put(session, fits ? weight + added : weight);
    return fits;
  }

  /** Those under way count whether or not they are kept. */
  private long weigh(long session) {
    Set<String> paths = new HashSet<>();
    synchronized (server.outstandingChanges) {
      server.outstandingChangesForPath.forEach(
          (path, change) -> {
            if (change.stat != null && change.stat.getEphemeralOwner() == session) {
              paths.add(path);
            }
          });
      server.getZKDatabase().getEphemerals(session).stream()
          .filter(this::hasList)
          .forEach(paths::add);
    }
    return paths.stream().mapToLong(KeptPaths::weightOf).sum();
  }

  boolean hasList(String path) {
    return books.kept().of(path) != null;
  }

  void ended(long session) {
    weights.remove(session);
  }
}
