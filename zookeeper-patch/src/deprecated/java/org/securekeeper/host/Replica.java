package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** All that SecureKeeper adds to a ZooKeeper process. */
@Deprecated
public final class Replica {
  final org.securekeeper.host.internal.startup.Replica target;

  public Replica(org.securekeeper.host.internal.startup.Replica target) {
    this.target = target;
  }

  public static Replica start(@Nullable ServerFile file) throws IOException {
    return new Replica(
        org.securekeeper.host.internal.startup.Replica.start(file == null ? null : file.target()));
  }

  public void attachToZooKeeper() {
    target.attachToZooKeeper();
  }

  public void claim(@Nullable Path dataFolder) throws IOException {
    target.claim(dataFolder);
  }

  public Provisioning provisioning() {
    return new Provisioning(target.deployment().provisioning());
  }

  public Counter counter() {
    return new Counter(target.deployment());
  }

  public Metrics metrics() {
    return new Metrics(target.deployment().metrics());
  }
}
