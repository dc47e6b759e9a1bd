package org.securekeeper.owner.internal.service;

import java.util.List;
import java.util.Map;
import org.securekeeper.owner.internal.provisioning.Patrol;

/**
 * What a key service says of itself.
 *
 * @param given the members whose shares it holds while it is sealed
 * @param charter the number of the one that it is under
 * @param problem why its last round failed; empty if it did not
 * @param unfinished what its chores have left undone; empty if nothing
 * @param replicas the condition of each, as of the last round
 */
public record ServiceStatus(
    String name,
    boolean sealed,
    int threshold,
    List<String> given,
    int charter,
    String problem,
    String unfinished,
    Map<String, Patrol.Condition> replicas) {
  public boolean isReady() {
    return !sealed && problem.isEmpty();
  }

  public long count(Patrol.Condition condition) {
    return replicas.values().stream().filter(condition::equals).count();
  }
}
