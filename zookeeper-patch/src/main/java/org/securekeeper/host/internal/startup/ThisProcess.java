package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Holds this process's replica, for the patched lines. It is the host's only static state. */
public final class ThisProcess {
  private static volatile @Nullable Replica replica;

  private ThisProcess() {}

  /**
   * Readies the replica, once, and returns when it has keys. A launcher calls this ahead of
   * ZooKeeper's main class, so that a refused start leaves everything as it was.
   *
   * @param zooCfg the configuration, if ZooKeeper is started from a file
   * @throws IOException with a message for the operator
   */
  public static Replica start(@Nullable Path zooCfg) throws IOException {
    return start(zooCfg, 0);
  }

  /** The same, with the port on which to wait for the tail of a migration; 0 for the default. */
  public static synchronized Replica start(@Nullable Path zooCfg, int standbyPort)
      throws IOException {
    Replica started = replica;
    if (started == null) {
      setNettyDefaults();
      started = Replica.start(zooCfg == null ? null : ServerFile.read(zooCfg), standbyPort);
      replica = started;
    }
    return started;
  }

  /** The replica, which is started now if no launcher has done it. */
  public static Replica replica() throws IOException {
    Replica started = replica;
    if (started == null) {
      started = start(ServerFile.fromCommandLine());
      started.takeDatabase(); // ZooKeeper's own main class loads the data again
    }
    return started;
  }

  public static @Nullable Replica replicaIfStarted() {
    return replica;
  }

  /**
   * One event loop a core, not two, makes larger batches and fewer wake-ups. The leak detector
   * takes a stack trace of sampled buffers, and a crossing uses several.
   */
  private static void setNettyDefaults() {
    String cores = String.valueOf(Runtime.getRuntime().availableProcessors());
    System.getProperties().putIfAbsent("io.netty.eventLoopThreads", cores);
    System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
  }
}
