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
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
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
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.probes.Health;
import org.securekeeper.host.internal.probes.ProbeServer;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.tenants.Doorway;
import org.securekeeper.host.internal.tenants.FairRate;
import org.securekeeper.host.internal.tenants.Premises;
import org.securekeeper.host.internal.tenants.TenantMetrics;
import org.securekeeper.host.internal.tenants.Tenants;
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

  // Exactly one of these two is null.
  private final @Nullable Deployment deployment;
  private final @Nullable Doorway doorway;

  private final Preflight checks;
  private final Health health;
  private @Nullable WarmDatabase database;

  private Replica(
      Enclaves enclaves,
      @Nullable Deployment deployment,
      @Nullable Doorway doorway,
      Preflight checks,
      Health health) {
    this.doorway = doorway;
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
      boolean single = file != null && checks.settings().sharing() == null;
      return start(
          file, file != null && single ? Standby.of(file, standbyPort) : null, checks, health);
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
    Settings.Sharing sharing = checks.settings().sharing();
    Replica replica =
        sharing == null
            ? startSingle(file, standby, checks, health, folder, enclaves)
            : startShared(sharing, checks, health, folder, enclaves);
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

  private static Replica startSingle(
      @Nullable ServerFile file,
      @Nullable Standby standby,
      Preflight checks,
      Health health,
      KeyFolder folder,
      EnclaveFactory enclaves)
      throws IOException {
    Deployment.Start start = checks.deployment(folder, enclaves, LOG::warn);
    PoolLimits pool = announce(enclaves, checks);
    var machine =
        new Deployment.Machine(
            enclaves,
            thread("securekeeper-pool"),
            thread("securekeeper-provisioning"),
            handshakeThreads());
    var sessions = new SessionSettings(Authentication.digestAlgorithm());
    Deployment deployment = new Deployment(machine, start, pool, sessions);
    Replica replica = new Replica(enclaves.platform(), deployment, null, checks, health);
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
    return replica;
  }

  /** It waits for nobody's keys. Each tenant's are read with its tree. */
  private static Replica startShared(
      Settings.Sharing sharing,
      Preflight checks,
      Health health,
      KeyFolder folder,
      EnclaveFactory enclaves)
      throws IOException {
    PoolLimits pool = announce(enclaves, checks);
    VerifiedSettings.apply();
    Executor onDemand =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("securekeeper-enclaves", true));
    var premises =
        new Premises(
            new Deployment.Machine(enclaves, onDemand, onDemand, handshakeThreads()),
            folder,
            checks.dataFolders().get(0),
            pool,
            new SessionSettings(Authentication.digestAlgorithm(), false),
            checks.settings().maxNodes(),
            sharing.idle(),
            sharing.portOffset(),
            new FairRate(sharing.fairRate()),
            new Metrics(),
            new AtomicInteger());
    return new Replica(
        enclaves.platform(), null, new Doorway(new Tenants(premises)), checks, health);
  }

  private static Executor handshakeThreads() {
    return Executors.newFixedThreadPool(
        Runtime.getRuntime().availableProcessors(),
        new DefaultThreadFactory("securekeeper-handshakes", true));
  }

  /** Logs what the replica starts with, and returns the limits on its enclaves. */
  private static PoolLimits announce(EnclaveFactory enclaves, Preflight checks) throws IOException {
    Images images = enclaves.platform().images();
    String measurement = HexFormat.of().formatHex(enclaves.measurement(EnclaveKind.ENTRY));
    LOG.info("SecureKeeper on platform {}, entry enclave {}", images.platform(), measurement);
    if (!images.isHardware()) {
      LOG.warn("Platform {} does not protect against this machine's root user", images.platform());
    }
    checks.warnings().forEach(LOG::warn);
    PoolLimits pool = checks.pool(images);
    LOG.info("At most {} entry enclaves (securekeeper.maxEnclaves)", pool.maxEnclaves());
    return pool;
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
    return checks.settings().shortPath() || isVerified() || isShared();
  }

  public boolean isVerified() {
    return deployment != null && deployment.histories() != null;
  }

  /** Whether it serves tenants, and has no deployment of its own. */
  public boolean isShared() {
    return doorway != null;
  }

  /** Call it only if it {@linkplain #isShared is shared}. */
  public Doorway doorway() {
    return Objects.requireNonNull(doorway);
  }

  /** Of all that it serves. */
  public Metrics metrics() {
    return isShared() ? doorway().tenants().premises().metrics() : deployment().metrics();
  }

  /** For a server that is about to load its data. Null unless the deployment is verified. */
  public @Nullable VerifiedHistory takeHistory() {
    Histories histories = deployment == null ? null : deployment.histories();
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
      Objects.requireNonNull(deployment().histories()).giveBack(history);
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
    if (isShared()) {
      TenantMetrics.register(context, doorway().tenants());
    } else {
      deployment().registerMetrics(context);
    }
  }

  /** Marks a folder without data as the deployment's, and refuses any other's. */
  public void claim(@Nullable Path dataFolder) throws IOException {
    if (dataFolder != null) { // an embedded ZooKeeper names its folders only now
      checks.requireKeysOutside(dataFolder, enclaves.images());
    }
    Path folder = Objects.requireNonNullElse(dataFolder, Path.of("."));
    if (isShared()) {
      DataFolder.claimShared(folder);
    } else {
      DataFolder.claim(folder, deployment().manifest().ownership());
    }
  }

  /** What the readiness probe answers from. */
  public Health health() {
    return health;
  }

  /** The deployment that this replica serves. A shared one has none. */
  public Deployment deployment() {
    return Objects.requireNonNull(deployment);
  }
}
