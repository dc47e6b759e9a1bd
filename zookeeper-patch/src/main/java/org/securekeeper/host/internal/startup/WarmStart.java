package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.admin.AdminServer.AdminServerException;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig.ConfigException;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.MachineException;

/** ZooKeeper's main class, but with a database that is in memory already. */
final class WarmStart extends QuorumPeerMain {
  private @Nullable WarmDatabase database;

  WarmStart(@Nullable WarmDatabase database) {
    this.database = database;
  }

  /** Returns when ZooKeeper has stopped. */
  void run(Path zooCfg) throws IOException {
    String[] arguments = {zooCfg.toAbsolutePath().toString()};
    try {
      QuorumPeerConfig config = new QuorumPeerConfig();
      config.parse(arguments[0]);
      if (!config.isDistributed()) {
        database = null; // a standalone server loads its own, and needs the room
      }
      initializeAndRun(arguments);
    } catch (ConfigException | AdminServerException e) {
      throw new MachineException("Cannot start ZooKeeper: " + e.getMessage(), e);
    }
  }

  @Override
  protected QuorumPeer getQuorumPeer() throws SaslException {
    WarmDatabase warm = Objects.requireNonNull(database);
    return new QuorumPeer() {
      @Override
      public void setTxnFactory(FileTxnSnapLog unused) {
        super.setTxnFactory(warm.files());
      }

      @Override
      public void setZKDatabase(ZKDatabase empty) {
        super.setZKDatabase(warm);
      }
    };
  }
}
