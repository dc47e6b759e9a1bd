package org.apache.zookeeper.server;

import java.lang.reflect.Field;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Answerer;
import org.securekeeper.host.internal.pipeline.Answers;
import org.securekeeper.host.internal.pipeline.Entrance;
import org.securekeeper.host.internal.pipeline.Forecast;
import org.securekeeper.host.internal.pipeline.Preparer;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.tenants.Tenants;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/**
 * The parts of one server's short path. It is public for the servers in ZooKeeper's quorum package,
 * and is of no use to other programs.
 */
public final class SecureKeeperPipeline {
  private final ZooKeeperServer server;
  private final Replica replica;
  private final Answers answers;

  /** {@code ownsSessions} is false for a follower or an observer. */
  public SecureKeeperPipeline(ZooKeeperServer server, Replica replica, boolean ownsSessions) {
    this.server = server;
    this.replica = replica;
    answers =
        VerifiedDatabase.keeperOf(server) instanceof Tenants tenants
            ? new SecureKeeperTenantServers(server, tenants)
            : new Answerer(server, ownsSessions, VerifiedDatabase.historyOf(server));
  }

  public Answers answers() {
    return answers;
  }

  /** A processor that prepares the server's writes. The caller starts it. */
  public PrepRequestProcessor preparer(RequestProcessor next) {
    return answers instanceof SecureKeeperTenantServers servers
        ? new SecureKeeperSharedPreparer(server, next, servers)
        : preparer(server, next, replica.deployment());
  }

  /** The same for a server of a single ensemble. */
  public static PrepRequestProcessor preparer(
      ZooKeeperServer server, RequestProcessor next, Deployment deployment) {
    Forecast forecast =
        new Forecast(
            deployment.counter(), path -> SecureKeeperInternals.nextNumberUnder(server, path));
    VerifiedHistory history = VerifiedDatabase.historyOf(server);
    return history == null
        ? new Preparer(server, next, forecast)
        : new SecureKeeperGate(server, next, forecast, history);
  }

  /** What takes the place of the throttler. */
  public Entrance entrance() {
    return new Entrance(server, answers, replica.metrics());
  }

  /** Call it once the server has these processors, and no others. */
  public void open() {
    if (answers instanceof SecureKeeperTenantServers servers) {
      servers.start();
    }
  }

  /** The server whose password a client gets with its session: its tenant's, if it has one. */
  public static ZooKeeperServer serverOf(ServerCnxn connection) {
    return connection.zkServer;
  }

  /**
   * Starts a standalone server with the short path. ZooKeeper makes such a server where the patch
   * cannot choose its class, so this ends the processors that it starts and puts ours in their
   * place. No client may reach it meanwhile.
   */
  static void startStandalone(ZooKeeperServer server, Replica replica) {
    server.createSessionTracker();
    synchronized (server.getSessionTracker()) { // so no session's expiry meets the old processors
      server.startup();
      new SecureKeeperPipeline(server, replica, true).rebuild();
    }
  }

  private void rebuild() {
    SyncRequestProcessor log = new SyncRequestProcessor(server, answers);
    PrepRequestProcessor preparer = preparer(log);
    Entrance entrance = entrance();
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
      open();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the ZooKeeper that SecureKeeper was built for", e);
    }
  }
}
