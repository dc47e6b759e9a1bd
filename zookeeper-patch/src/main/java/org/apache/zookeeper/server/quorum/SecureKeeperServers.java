package org.apache.zookeeper.server.quorum;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.RequestThrottler;
import org.apache.zookeeper.server.SecureKeeperPipeline;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.SyncRequestProcessor;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.pipeline.Answers;
import org.securekeeper.host.internal.pipeline.Committer;
import org.securekeeper.host.internal.startup.Replica;

/**
 * ZooKeeper's server for each role. Their processors are in stock's order, with ours among them.
 */
final class SecureKeeperServers {
  private SecureKeeperServers() {}

  static final class Leading extends LeaderZooKeeperServer {
    private final SecureKeeperPipeline pipeline;

    /** Stock's is private, and would feed a processor that this server does not have. */
    private @Nullable ContainerManager containers;

    Leading(FileTxnSnapLog files, QuorumPeer peer, Replica replica) throws IOException {
      super(files, peer, peer.getZkDb());
      pipeline = new SecureKeeperPipeline(this, replica, true);
    }

    @Override
    protected void setupRequestProcessors() {
      Answers answerer = pipeline.answers();
      pipeline.open();
      var applier = new Leader.ToBeAppliedRequestProcessor(answerer, getLeader());
      commitProcessor = new Committer(this, applier, answerer, false);
      commitProcessor.start();
      var proposer = new ProposalRequestProcessor(this, commitProcessor);
      proposer.initialize();
      prepRequestProcessor = pipeline.preparer(proposer);
      prepRequestProcessor.start();
      firstProcessor = new LeaderRequestProcessor(this, prepRequestProcessor);
    }

    @Override
    protected RequestThrottler createRequestThrottler() {
      return pipeline.entrance();
    }

    @Override
    public synchronized void startup() {
      super.startup();
      int minute = (int) TimeUnit.MINUTES.toMillis(1);
      containers =
          new ContainerManager(
              getZKDatabase(),
              prepRequestProcessor,
              Integer.getInteger("znode.container.checkIntervalMs", minute),
              Integer.getInteger("znode.container.maxPerMinute", 10_000),
              Long.getLong("znode.container.maxNeverUsedIntervalMs", 0));
      containers.start();
    }

    @Override
    protected synchronized void shutdownComponents() {
      if (containers != null) {
        containers.stop();
      }
      super.shutdownComponents();
    }
  }

  static final class Following extends FollowerZooKeeperServer {
    private final SecureKeeperPipeline pipeline;

    Following(FileTxnSnapLog files, QuorumPeer peer, Replica replica) throws IOException {
      super(files, peer, peer.getZkDb());
      pipeline = new SecureKeeperPipeline(this, replica, false);
    }

    @Override
    protected void setupRequestProcessors() {
      Answers answerer = pipeline.answers();
      pipeline.open();
      commitProcessor = new Committer(this, answerer, answerer, true);
      commitProcessor.start();
      var forwarder = new FollowerRequestProcessor(this, commitProcessor);
      forwarder.queuedRequests = new SecureKeeperFollower.Backlog(this);
      firstProcessor = forwarder;
      forwarder.start();
      syncProcessor = new SyncRequestProcessor(this, new SendAckRequestProcessor(getFollower()));
      syncProcessor.start();
    }

    @Override
    protected RequestThrottler createRequestThrottler() {
      return pipeline.entrance();
    }

    @Override
    public void finishSessionInit(ServerCnxn connection, boolean valid) {
      ZooKeeperServer own = SecureKeeperPipeline.serverOf(connection);
      if (own == null || own instanceof QuorumZooKeeperServer) {
        super.finishSessionInit(connection, valid);
      } else {
        own.finishSessionInit(connection, valid);
      }
    }
  }

  static final class Observing extends ObserverZooKeeperServer {
    private final SecureKeeperPipeline pipeline;

    Observing(FileTxnSnapLog files, QuorumPeer peer, Replica replica) throws IOException {
      super(files, peer, peer.getZkDb());
      pipeline = new SecureKeeperPipeline(this, replica, false);
    }

    @Override
    @SuppressWarnings("NullAway") // an observer acknowledges nothing, so its log has no next step
    protected void setupRequestProcessors() {
      Answers answerer = pipeline.answers();
      pipeline.open();
      commitProcessor = new Committer(this, answerer, answerer, true);
      commitProcessor.start();
      var forwarder = new ObserverRequestProcessor(this, commitProcessor);
      firstProcessor = forwarder;
      forwarder.start();
      if (self.getSyncEnabled()) {
        syncProcessor = new SyncRequestProcessor(this, null);
        syncProcessor.start();
      }
    }

    @Override
    protected RequestThrottler createRequestThrottler() {
      return pipeline.entrance();
    }

    @Override
    public void finishSessionInit(ServerCnxn connection, boolean valid) {
      ZooKeeperServer own = SecureKeeperPipeline.serverOf(connection);
      if (own == null || own instanceof QuorumZooKeeperServer) {
        super.finishSessionInit(connection, valid);
      } else {
        own.finishSessionInit(connection, valid);
      }
    }
  }
}
