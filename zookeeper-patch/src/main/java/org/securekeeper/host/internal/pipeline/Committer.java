package org.securekeeper.host.internal.pipeline;

import org.apache.zookeeper.server.RequestProcessor;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.CommitProcessor;

/** ZooKeeper's processor that applies commits. It sends their replies when it has no more. */
public final class Committer extends CommitProcessor {
  private final Answers answerer;

  /**
   * {@code next} is {@code answerer}, or leads to it.
   *
   * @param learner whether a sync waits for the leader's word
   */
  public Committer(
      ZooKeeperServer server, RequestProcessor next, Answers answerer, boolean learner) {
    super(next, Long.toString(server.getServerId()), learner, server.getZooKeeperServerListener());
    this.answerer = answerer;
    // Stock takes one commit at a time so that reads get their turn. Few reads come this way now.
    System.getProperties().putIfAbsent(ZOOKEEPER_COMMIT_PROC_MAX_COMMIT_BATCH_SIZE, "32");
  }

  @Override
  protected void endOfIteration() {
    if (committedRequests.isEmpty()) {
      answerer.flush();
    }
  }
}
