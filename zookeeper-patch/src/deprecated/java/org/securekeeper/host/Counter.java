package org.securekeeper.host;

import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.deployment.Deployment;

/** Numbers sequential nodes. */
@Deprecated
public final class Counter {
  /** A sequential node as it is stored. */
  public record Node(String path, byte[] data) {}

  private final Deployment target;

  Counter(Deployment target) {
    this.target = target;
  }

  public Node number(String path, byte @Nullable [] data, int number) throws KeeperException {
    var node = target.number(path, data, number);
    return new Node(node.path(), node.data());
  }
}
