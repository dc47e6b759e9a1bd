package org.apache.zookeeper.server.quorum;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.server.SecureKeeperCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.pipeline.Database;
import org.securekeeper.host.internal.pipeline.VerifiedDatabase;
import org.securekeeper.host.internal.pipeline.VerifiedFiles;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.securekeeper.host.internal.startup.WarmDatabase;
import org.securekeeper.host.internal.verified.TreeKeeper;
import org.securekeeper.host.internal.verified.VerifiedHistory;

/** A member of an ensemble, with our servers in each of its roles. The patch makes it. */
final class SecureKeeperPeer extends QuorumPeer {
  /** Null in a member without a client port, where no connection factory has started one. */
  private final @Nullable Replica replica = ThisProcess.replicaIfStarted();

  /** What the replica loaded while it waited for the tail of a migration. */
  private final @Nullable WarmDatabase warm = replica == null ? null : replica.takeDatabase();

  /** Null if requests take stock's path. */
  private final @Nullable Replica shortPath =
      replica != null && replica.hasShortPath() ? replica : null;

  /** Null unless the deployment is verified. */
  private final @Nullable VerifiedHistory history = replica == null ? null : replica.takeHistory();

  /** Null in a single ensemble that is not verified. */
  private final @Nullable TreeKeeper keeper =
      replica != null && replica.isShared() ? replica.doorway().tenants() : history;

  SecureKeeperPeer() throws SaslException {}

  @Override
  public void setTxnFactory(FileTxnSnapLog files) {
    try {
      if (history != null) {
        history.keepArchiveIn(files.getSnapDir().getParentFile().toPath());
      }
      super.setTxnFactory(
          keeper != null ? new VerifiedFiles(files) : warm == null ? files : warm.files());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void setZKDatabase(ZKDatabase empty) {
    if (keeper != null) {
      super.setZKDatabase(new VerifiedDatabase((VerifiedFiles) getTxnFactory(), keeper, this));
    } else {
      super.setZKDatabase(
          warm != null ? warm : shortPath == null ? empty : new Database(getTxnFactory()));
    }
  }

  /** A leader sends its whole tree to a replica that claims to have nothing. Votes stay true. */
  @Override
  public long getLastLoggedZxid() {
    long zxid = super.getLastLoggedZxid();
    boolean learns =
        getPeerState() == ServerState.FOLLOWING || getPeerState() == ServerState.OBSERVING;
    return learns && getZkDb() instanceof VerifiedDatabase verified && verified.needsSnapshot()
        ? 0
        : zxid;
  }

  /**
   * After a truncation, as after a snapshot, a replica does not log what it catches up on. If that
   * is cut short, stock forgets the tree only in the second case, and else leaves a gap in the log.
   */
  @Override
  public void setSyncMode(SyncMode mode) {
    super.setSyncMode(keeper != null && mode == SyncMode.TRUNC ? SyncMode.SNAP : mode);
  }

  @Override
  public void setCnxnFactory(ServerCnxnFactory factory) {
    super.setCnxnFactory(factory);
    shareHistory(factory);
  }

  @Override
  public void setSecureCnxnFactory(ServerCnxnFactory factory) {
    super.setSecureCnxnFactory(factory);
    shareHistory(factory);
  }

  private void shareHistory(@Nullable ServerCnxnFactory factory) {
    if (factory instanceof SecureKeeperCnxnFactory ours) {
      ours.setHistory(history);
    }
  }

  @Override
  public void shutdown() {
    super.shutdown();
    if (replica != null) {
      replica.giveBack(history);
    }
  }

  @Override
  protected Leader makeLeader(FileTxnSnapLog files) throws IOException, X509Exception {
    return shortPath == null
        ? super.makeLeader(files)
        : new Leader(this, new SecureKeeperServers.Leading(files, this, shortPath));
  }

  @Override
  protected Follower makeFollower(FileTxnSnapLog files) throws IOException {
    return shortPath == null
        ? super.makeFollower(files)
        : new SecureKeeperFollower(this, new SecureKeeperServers.Following(files, this, shortPath));
  }

  @Override
  protected Observer makeObserver(FileTxnSnapLog files) throws IOException {
    return shortPath == null
        ? super.makeObserver(files)
        : new Observer(this, new SecureKeeperServers.Observing(files, this, shortPath));
  }
}
