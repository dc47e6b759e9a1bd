package org.apache.zookeeper.server;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.Counter;
import org.securekeeper.host.Replica;
import org.securekeeper.host.ServerFile;

/** What the patched lines call, and so the one place that holds static state. */
public final class SecureKeeperHooks {
  private static volatile @Nullable Replica replica;

  private SecureKeeperHooks() {}

  /**
   * Readies this process's replica, once, and returns when it has keys. A launcher calls this ahead
   * of ZooKeeper's main class, so that a refused start leaves everything as it was.
   *
   * @param zooCfg the configuration, if ZooKeeper is started from a file
   * @throws IOException with a message for the operator
   */
  public static synchronized Replica start(@Nullable Path zooCfg) throws IOException {
    Replica started = replica;
    if (started == null) {
      setNettyDefaults();
      started = Replica.start(zooCfg == null ? null : ServerFile.read(zooCfg));
      replica = started;
    }
    return started;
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

  static Replica replica() throws IOException {
    Replica started = replica;
    return started != null ? started : start(ServerFile.fromCommandLine());
  }

  static String connectionFactory() throws IOException {
    replica().attachToZooKeeper();
    return SecureKeeperCnxnFactory.class.getName();
  }

  /** Throws nothing but {@link KeeperException}, which alone makes ZooKeeper roll a multi back. */
  static Counter.Node number(String path, byte @Nullable [] data, int number)
      throws KeeperException {
    Replica started = replica;
    if (started == null) {
      throw new KeeperException.SystemErrorException();
    }
    return started.counter().number(path, data, number);
  }
}
