package org.securekeeper.host.internal.startup;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.zookeeper.metrics.MetricsContext;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig.ConfigException;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.authentication.Authentication;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.deployment.SessionSettings;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.probes.Health;
import org.securekeeper.host.internal.probes.ProbeServer;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.verified.Histories;
import org.securekeeper.host.internal.verified.HistoryMetrics;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that SecureKeeper adds to a ZooKeeper process, and the order in which it starts. */
public final class Replica {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  private final Enclaves enclaves;
  private final Deployment deployment;
  private final Preflight checks;
  private final Health health;
  private @Nullable WarmDatabase database;

  private Replica(Enclaves enclaves, Deployment deployment, Preflight checks, Health health) {
    this.health = health;
    this.checks = checks;
    this.enclaves = enclaves;
    this.deployment = deployment;
  }

  /**
   * Checks everything before it changes anything, then waits for keys if it has none, and for the
   * tail if its data is only a base.
   *
   * @param file null if ZooKeeper is embedded in another program
   * @throws IOException with a message for the operator
   */
  public static Replica start(@Nullable ServerFile file) throws IOException {
    return start(file, 0);
  }

  static Replica start(@Nullable ServerFile file, int standbyPort) throws IOException {
    MaxBuffer.raise();
    Preflight checks = new Preflight(file);
    Health health = new Health();
    InetSocketAddress probeAddress = checks.probeAddress();
    ProbeServer probes = probeAddress == null ? null : new ProbeServer(probeAddress, health);
    try {
      return start(file, file == null ? null : Standby.of(file, standbyPort), checks, health);
    } catch (IOException | RuntimeException e) {
      if (probes != null) { // a program that embeds the server may try again
        probes.close();
      }
      throw e;
    }
  }

  private static Replica start(
      @Nullable ServerFile file, @Nullable Standby standby, Preflight checks, Health health)
      throws IOException {
    if (standby != null) {
      standby.requireFreePort();
    } else if (file != null) {
      file.requireFreePorts();
    }
    Images images = checks.images();
    KeyFolder folder = new KeyFolder(checks.settings().keyDir(), images);
    EnclaveFactory enclaves = folder.enclaves();
    if (images.isHardware()) {
      enclaves.requireEnoughHeap();
    }
    Deployment.Start start = checks.deployment(folder, enclaves, LOG::warn);
    announce(enclaves);
    checks.warnings().forEach(LOG::warn);

    var machine =
        new Deployment.Machine(
            enclaves,
            thread("securekeeper-pool"),
            thread("securekeeper-provisioning"),
            Executors.newFixedThreadPool(
                Runtime.getRuntime().availableProcessors(),
                new DefaultThreadFactory("securekeeper-handshakes", true)));
    var sessions = new SessionSettings(Authentication.digestAlgorithm());
    PoolLimits pool = checks.pool(images);
    LOG.info("At most {} entry enclaves (securekeeper.maxEnclaves)", pool.maxEnclaves());
    Deployment deployment = new Deployment(machine, start, pool, sessions);
    Replica replica = new Replica(enclaves.platform(), deployment, checks, health);
    if (standby != null) {
      replica.database = standby.await(deployment.provisioning(), health);
    } else if (!deployment.hasKeys()) {
      health.notReady("it waits for keys; run provision");
      try (ProvisioningListener listener = new ProvisioningListener(deployment.provisioning())) {
        listener.awaitKeys(Objects.requireNonNull(file).clientAddresses());
      }
    }
    if (replica.isVerified()) {
      VerifiedSettings.check(file, checks.settings()).forEach(LOG::warn);
      VerifiedSettings.apply();
      replica.database = null; // it has no ledger
    }
    health.notReady("it is loading its data");
    for (Path dataFolder : checks.dataFolders()) {
      replica.claim(dataFolder);
    }
    List<Path> folders = checks.dataFolders();
    if (!folders.isEmpty() && !Files.isSameFile(folders.get(0), folders.get(1))) {
      // Or a backup of the dataDir alone would pass for all the data.
      Files.deleteIfExists(folders.get(0).resolve(DataFolder.COMPLETE));
    }
    return replica;
  }

  private static void announce(EnclaveFactory enclaves) {
    Images images = enclaves.platform().images();
    String measurement = HexFormat.of().formatHex(enclaves.measurement(EnclaveKind.ENTRY));
    LOG.info("SecureKeeper on platform {}, entry enclave {}", images.platform(), measurement);
    if (!images.isHardware()) {
      LOG.warn("Platform {} does not protect against this machine's root user", images.platform());
    }
  }

  private static Executor thread(String name) {
    return Executors.newSingleThreadExecutor(new DefaultThreadFactory(name, true));
  }

  /** Runs ZooKeeper until it stops, on the data that is in memory already if there is any. */
  public void runZooKeeper(Path zooCfg) throws IOException {
    String file = zooCfg.toAbsolutePath().toString();
    if (database != null && !isEnsemble(file)) {
      database = null; // a standalone server loads its own, and needs the room
    }
    QuorumPeerMain.main(new String[] {file});
  }

  private static boolean isEnsemble(String zooCfg) throws IOException {
    try {
      QuorumPeerConfig config = new QuorumPeerConfig();
      config.parse(zooCfg);
      return config.isDistributed();
    } catch (ConfigException e) {
      throw new MachineException("Cannot start ZooKeeper: " + e.getMessage(), e);
    }
  }

  /** Whether requests take the short path, or stock's way through all its threads. */
  public boolean hasShortPath() {
    return checks.settings().shortPath() || isVerified();
  }

  public boolean isVerified() {
    return deployment.histories() != null;
  }

  /** For a server that is about to load its data. Null unless the deployment is verified. */
  public @Nullable VerifiedHistory takeHistory() {
    Histories histories = deployment.histories();
    if (histories == null) {
      return null;
    }
    VerifiedHistory history = histories.take();
    history.limitNodes(checks.settings().maxNodes());
    HistoryMetrics.register(
        ServerMetrics.getMetrics().getMetricsProvider().getRootContext(), history);
    return history;
  }

  /** Call it when the server that took {@code history} has stopped. */
  public void giveBack(@Nullable VerifiedHistory history) {
    if (history != null) {
      Objects.requireNonNull(deployment.histories()).giveBack(history);
    }
  }

  /** What was loaded while the replica waited for its tail. It is not kept here any longer. */
  public @Nullable WarmDatabase takeDatabase() {
    WarmDatabase taken = database;
    database = null;
    return taken;
  }

  /** Call it once ZooKeeper has set up its metrics and authentication providers. */
  public void attachToZooKeeper() {
    Authentication.registerProviders();
    MetricsContext context = ServerMetrics.getMetrics().getMetricsProvider().getRootContext();
    context.registerGauge(
        "securekeeper_insecure_platform", () -> enclaves.images().isHardware() ? 0 : 1);
    context.registerGaugeSet(
        "securekeeper_platform", () -> Map.of(enclaves.images().platform(), 1));
    context.registerGauge("securekeeper_crossings", enclaves::crossings);
    deployment.registerMetrics(context);
  }

  /** Marks a folder without data as the deployment's, and refuses any other's. */
  public void claim(@Nullable Path dataFolder) throws IOException {
    if (dataFolder != null) { // an embedded ZooKeeper names its folders only now
      checks.requireKeysOutside(dataFolder, enclaves.images());
    }
    DataFolder.claim(
        Objects.requireNonNullElse(dataFolder, Path.of(".")), deployment.manifest().ownership());
  }

  /** What the readiness probe answers from. */
  public Health health() {
    return health;
  }

  /** The deployment that this replica serves. */
  public Deployment deployment() {
    return deployment;
  }
}
