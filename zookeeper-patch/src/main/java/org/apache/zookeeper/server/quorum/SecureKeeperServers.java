package org.apache.zookeeper.server.quorum;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.RequestThrottler;
import org.apache.zookeeper.server.SecureKeeperPipeline;
import org.apache.zookeeper.server.SyncRequestProcessor;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.pipeline.Answerer;
import org.securekeeper.host.internal.pipeline.Committer;
import org.securekeeper.host.internal.pipeline.Entrance;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;

/**
 * ZooKeeper's server for each role. Their processors are in stock's order, with ours among them.
 */
final class SecureKeeperServers {
  private SecureKeeperServers() {}

  static final class Leading extends LeaderZooKeeperServer {
    private final Answerer answerer;
    private final Deployment deployment;

    /** Stock's is private, and would feed a processor that this server does not have. */
    private @Nullable ContainerManager containers;

    Leading(FileTxnSnapLog files, QuorumPeer peer, Deployment deployment) throws IOException {
      super(files, peer, peer.getZkDb());
      this.deployment = deployment;
      this.answerer = new Answerer(this, true, VerifiedDatabase.historyOf(this));
    }

    @Override
    protected void setupRequestProcessors() {
      var applier = new Leader.ToBeAppliedRequestProcessor(answerer, getLeader());
      commitProcessor = new Committer(this, applier, answerer, false);
      commitProcessor.start();
      var proposer = new ProposalRequestProcessor(this, commitProcessor);
      proposer.initialize();
      prepRequestProcessor = SecureKeeperPipeline.preparer(this, proposer, deployment);
      prepRequestProcessor.start();
      firstProcessor = new LeaderRequestProcessor(this, prepRequestProcessor);
    }

    @Override
    protected RequestThrottler createRequestThrottler() {
      return new Entrance(this, answerer, deployment.metrics());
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
    private final Answerer answerer;
    private final Deployment deployment;

    Following(FileTxnSnapLog files, QuorumPeer peer, Deployment deployment) throws IOException {
      super(files, peer, peer.getZkDb());
      this.deployment = deployment;
      this.answerer = new Answerer(this, false, VerifiedDatabase.historyOf(this));
    }

    @Override
    protected void setupRequestProcessors() {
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
      return new Entrance(this, answerer, deployment.metrics());
    }
  }

  static final class Observing extends ObserverZooKeeperServer {
    private final Answerer answerer;
    private final Deployment deployment;

    Observing(FileTxnSnapLog files, QuorumPeer peer, Deployment deployment) throws IOException {
      super(files, peer, peer.getZkDb());
      this.deployment = deployment;
      this.answerer = new Answerer(this, false, VerifiedDatabase.historyOf(this));
    }

    @Override
    @SuppressWarnings("NullAway") // an observer acknowledges nothing, so its log has no next step
    protected void setupRequestProcessors() {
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
      return new Entrance(this, answerer, deployment.metrics());
    }
  }
}
