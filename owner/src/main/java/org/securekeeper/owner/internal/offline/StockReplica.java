package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.DataFolder;

/** A replica of stock ZooKeeper on this machine, as its zoo.cfg describes it. */
public final class StockReplica {
  private final QuorumPeerConfig config = new QuorumPeerConfig();
  private final SourceFolder source;

  public StockReplica(Path zooCfg, Progress progress) throws IOException {
    if (!Files.isRegularFile(zooCfg)) {
      throw new BadInputException(zooCfg + " is not a file. Name ZooKeeper's zoo.cfg.");
    }
    MaxBuffer.raise();
    try {
      config.parse(zooCfg.toString());
    } catch (QuorumPeerConfig.ConfigException e) {
      throw new BadInputException(
          zooCfg + ": " + Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
    source =
        new SourceFolder(config.getDataDir().toPath(), config.getDataLogDir().toPath(), progress);
    if (DataFolder.isMarked(source.folder())) {
      throw new BadInputException(zooCfg + " is SecureKeeper's. Name ZooKeeper's zoo.cfg.");
    }
  }

  /**
   * What it has logged since {@code base}.
   *
   * @param stopped the operator's word. Free ports prove nothing: the replica may be loading its
   *     data, or be in another network namespace.
   */
  public Excerpt excerpt(Base base, boolean stopped) throws IOException {
    if (stopped) {
      requireFreePorts();
    }
    History history = History.read(source, base.zxid());
    long epochStart = ZxidUtils.makeZxid(source.currentEpoch(), 0);
    long epoch = source.epoch();
    if (stopped) {
      requireFreePorts();
    }
    return new Excerpt(
        base.id(),
        membership(),
        stopped,
        Math.max(history.last(), epochStart),
        epoch,
        history.flaw(base),
        history.since());
  }

  private Excerpt.Membership membership() {
    if (!config.isDistributed()) {
      return new Excerpt.Membership(0, List.of(0L), List.of(), 1);
    }
    var verifier = config.getQuorumVerifier();
    List<Long> voters = verifier.getVotingMembers().keySet().stream().sorted().toList();
    List<Long> observers = verifier.getObservingMembers().keySet().stream().sorted().toList();
    int needed = verifier instanceof QuorumMaj ? voters.size() / 2 + 1 : voters.size();
    return new Excerpt.Membership(config.getServerId(), voters, observers, needed);
  }

  private void requireFreePorts() throws IOException {
    List<InetSocketAddress> addresses =
        Stream.of(config.getClientPortAddress(), config.getSecureClientPortAddress())
            .filter(Objects::nonNull)
            .toList();
    for (InetSocketAddress address : addresses) {
      try (ServerSocket probe = new ServerSocket()) {
        probe.bind(address);
      } catch (IOException taken) {
        throw new BadInputException(
            "ZooKeeper may still run: its client port %d is not free here (%s). Stop it, and run this on its host."
                .formatted(address.getPort(), taken.getMessage()),
            taken);
      }
    }
  }
}
