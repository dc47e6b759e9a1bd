package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.zookeeper.metrics.MetricsContext;
import org.apache.zookeeper.server.ServerMetrics;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Images.Kind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that SecureKeeper adds to a ZooKeeper process, and the order in which it starts. */
public final class Replica {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  private final Enclaves enclaves;
  private final Provisioning provisioning;
  private final String digestAlgorithm;
  private final Metrics metrics = new Metrics();
  private final EntryPool pool;
  private final Counter counter;

  private Replica(
      Settings settings, Enclaves enclaves, Provisioning provisioning, String digestAlgorithm) {
    this.enclaves = enclaves;
    this.provisioning = provisioning;
    this.digestAlgorithm = digestAlgorithm;
    this.pool = new EntryPool(enclaves, settings, thread("securekeeper-pool"), keys().entry());
    this.counter = new Counter(enclaves, metrics, keys().counter());
    provisioning.follow(
        newer -> {
          counter.load(newer.counter());
          pool.load(newer.entry());
        });
  }

  /**
   * Checks everything before it changes anything, then waits for keys if it has none.
   *
   * @param file null if ZooKeeper is embedded in another program
   */
  public static Replica start(@Nullable ServerFile file) throws IOException {
    MaxBuffer.raise();
    Preflight checks = new Preflight(file);
    if (file != null) {
      file.requireFreePorts();
    }
    Images images = checks.images();
    KeyFolder folder = new KeyFolder(checks.settings().keyDir(), images);
    Enclaves enclaves = new Enclaves(images, folder.machineKey());
    SealedKeys keys = checks.keys(folder, enclaves, LOG::warn);
    announce(enclaves);
    checks
        .unusedSettings()
        .forEach(name -> LOG.warn("{} has no effect: {}", name, Preflight.WHY_UNUSED));

    Ownership required = keys == null ? checks.data() : keys.facts().ownership();
    String deployment = required == null ? checks.settings().deployment() : required.deployment();
    Provisioning provisioning =
        new Provisioning(
            enclaves,
            folder,
            Objects.requireNonNull(deployment),
            required,
            keys,
            thread("securekeeper-provisioning"));
    if (keys == null) {
      WaitingRoom.awaitKeys(provisioning, Objects.requireNonNull(file).clientAddresses());
    }
    Replica replica =
        new Replica(checks.settings(), enclaves, provisioning, Authentication.digestAlgorithm());
    for (Path dataFolder : checks.dataFolders()) {
      replica.claim(dataFolder);
    }
    return replica;
  }

  private static void announce(Enclaves enclaves) {
    Images images = enclaves.images();
    String measurement = HexFormat.of().formatHex(enclaves.measurement(Kind.ENTRY));
    LOG.info("SecureKeeper on platform {}, entry enclave {}", images.platform(), measurement);
    if (!images.isHardware()) {
      LOG.warn("Platform {} does not protect against this machine's root user", images.platform());
    }
  }

  private static Executor thread(String name) {
    return Executors.newSingleThreadExecutor(new DefaultThreadFactory(name, true));
  }

  /** Call it once ZooKeeper has set up its metrics and authentication providers. */
  public void attachToZooKeeper() {
    Authentication.registerProviders();
    MetricsContext context = ServerMetrics.getMetrics().getMetricsProvider().getRootContext();
    metrics.register(context);
    context.registerGauge(
        "securekeeper_insecure_platform", () -> enclaves.images().isHardware() ? 0 : 1);
    context.registerGaugeSet(
        "securekeeper_platform", () -> Map.of(enclaves.images().platform(), 1));
    context.registerGauge("securekeeper_bundle_serial", () -> keys().facts().serial());
    context.registerGauge(
        "securekeeper_certificate_expiry_seconds",
        () -> keys().facts().certificateExpiry().getEpochSecond());
    context.registerGauge("securekeeper_crossings", enclaves::crossings);
    context.registerGauge("securekeeper_enclaves_in_use", pool::inUse);
  }

  public void claim(@Nullable Path dataFolder) throws IOException {
    DataFolder.claim(
        Objects.requireNonNullElse(dataFolder, Path.of(".")), keys().facts().ownership());
  }

  /** What sk_session_init in the entry enclave takes. */
  byte[] sessionSettings() {
    byte[] algorithm = (digestAlgorithm + "\0").getBytes(US_ASCII);
    byte[] superDigest = Authentication.superDigest();
    return ByteBuffer.allocate(2 * Integer.BYTES + algorithm.length + superDigest.length)
        .putInt(MaxBuffer.plaintext())
        .putInt(algorithm.length)
        .put(algorithm)
        .put(superDigest)
        .array();
  }

  private SealedKeys keys() {
    return Objects.requireNonNull(provisioning.keys());
  }

  public Provisioning provisioning() {
    return provisioning;
  }

  public Counter counter() {
    return counter;
  }

  EntryPool pool() {
    return pool;
  }

  public Metrics metrics() {
    return metrics;
  }
}
