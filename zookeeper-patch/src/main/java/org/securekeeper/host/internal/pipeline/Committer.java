package org.securekeeper.host.internal.pipeline;

import org.apache.zookeeper.server.RequestProcessor;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.CommitProcessor;

/** ZooKeeper's processor that applies commits. It sends their replies when it has no more. */
public final class Committer extends CommitProcessor {
  private final Answerer answerer;

  /**
   * {@code next} is {@code answerer}, or leads to it.
   *
   * @param learner whether a sync waits for the leader's word
   */
  public Committer(
      ZooKeeperServer server, RequestProcessor next, Answerer answerer, boolean learner) {
    super(next, Long.toString(server.getServerId()), learner, server.getZooKeeperServerListener());
    this.answerer = answerer;
  }

  @Override
  protected void endOfIteration() {
    if (committedRequests.isEmpty()) {
      answerer.flush();
    }
  }
}
