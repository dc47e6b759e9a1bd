package org.apache.zookeeper.server;

import java.lang.reflect.Field;
import org.apache.zookeeper.data.StatPersisted;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Answerer;
import org.securekeeper.host.internal.pipeline.Entrance;
import org.securekeeper.host.internal.pipeline.Forecast;
import org.securekeeper.host.internal.pipeline.Preparer;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/**
 * Builds the parts of the short path that need what ZooKeeper keeps to this package. It is public
 * for the servers in ZooKeeper's quorum package, and is of no use to other programs.
 */
public final class SecureKeeperPipeline {
  private SecureKeeperPipeline() {}

  /** A processor that prepares the writes of {@code server}. The caller starts it. */
  public static PrepRequestProcessor preparer(
      ZooKeeperServer server, RequestProcessor next, Deployment deployment) {
    Forecast forecast = new Forecast(deployment.counter(), path -> nextNumberUnder(server, path));
    VerifiedHistory history = VerifiedDatabase.historyOf(server);
    return history == null
        ? new Preparer(server, next, forecast)
        : new SecureKeeperGate(server, next, forecast, history);
  }

  private static int nextNumberUnder(ZooKeeperServer server, String parent) {
    StatPersisted stat = SecureKeeperInternals.statUnderWay(server, parent);
    return stat == null ? 0 : stat.getCversion();
  }

  /**
   * Starts a standalone server with the short path. ZooKeeper makes such a server where the patch
   * cannot choose its class, so this ends the processors that it starts and puts ours in their
   * place. No client may reach it meanwhile.
   */
  static void startStandalone(ZooKeeperServer server, Deployment deployment) {
    server.createSessionTracker();
    synchronized (server.getSessionTracker()) { // so no session's expiry meets the old processors
      server.startup();
      rebuild(server, deployment);
    }
  }

  private static void rebuild(ZooKeeperServer server, Deployment deployment) {
    Answerer answerer = new Answerer(server, true, VerifiedDatabase.historyOf(server));
    SyncRequestProcessor log = new SyncRequestProcessor(server, answerer);
    PrepRequestProcessor preparer = preparer(server, log, deployment);
    Entrance entrance = new Entrance(server, answerer, deployment.metrics());
    try {
      Field throttler = ZooKeeperServer.class.getDeclaredField("requestThrottler");
      throttler.setAccessible(true);
      ((RequestThrottler) throttler.get(server)).shutdown();
      server.firstProcessor.shutdown();
      log.start();
      preparer.start();
      entrance.start();
      server.firstProcessor = preparer;
      throttler.set(server, entrance);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the ZooKeeper that SecureKeeper was built for", e);
    }
  }
}
