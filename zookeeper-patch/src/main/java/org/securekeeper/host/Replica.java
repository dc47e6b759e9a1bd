package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.zookeeper.metrics.MetricsContext;
import org.apache.zookeeper.server.ServerMetrics;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.EnclaveException;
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
    Limits.raise();
    Settings settings = Settings.from(System.getProperties(), file == null ? null : file.path());
    String digestAlgorithm = Authentication.digestAlgorithm();
    List<Path> dataFolders = file == null ? List.of() : file.dataFolders();
    String deployment = expectedDeployment(settings, dataFolders);
    Images images = Images.in(settings.nativeDir());
    if (images.isVirtual()) {
      requireOutside(settings.keyDir(), dataFolders);
    }
    if (file != null) {
      file.requireFreePorts();
    }
    KeyFolder folder = new KeyFolder(settings.keyDir(), images);
    Enclaves enclaves = new Enclaves(images, folder.machineKey());
    SealedKeys keys = readKeys(folder, enclaves, deployment, file != null && deployment != null);
    deployment = keys == null ? Objects.requireNonNull(deployment) : keys.deployment();
    announce(enclaves);

    Provisioning provisioning =
        new Provisioning(enclaves, folder, deployment, keys, thread("securekeeper-provisioning"));
    if (keys == null) {
      WaitingRoom.awaitKeys(provisioning, Objects.requireNonNull(file).clientAddresses());
    }
    Replica replica = new Replica(settings, enclaves, provisioning, digestAlgorithm);
    for (Path dataFolder : dataFolders) {
      replica.claim(dataFolder);
    }
    return replica;
  }

  /** The deployment that the settings and the data agree on, if any of them names one. */
  private static @Nullable String expectedDeployment(Settings settings, List<Path> dataFolders)
      throws IOException {
    String deployment = settings.deployment();
    for (Path folder : dataFolders) {
      String found = DataFolder.deployment(folder).orElse(deployment);
      if (deployment != null && !deployment.equals(found)) {
        throw new IOException(
            "%s holds the data of deployment %s, not of %s.".formatted(folder, found, deployment));
      }
      deployment = found;
    }
    return deployment;
  }

  private static void requireOutside(Path keyDir, List<Path> dataFolders) throws IOException {
    for (Path folder : dataFolders) {
      if (keyDir.toAbsolutePath().normalize().startsWith(folder.toAbsolutePath().normalize())) {
        throw new IOException(
            "On VIRTUAL, whoever copies %s would get the keys with the data. Set securekeeper.keyDir to a folder outside it."
                .formatted(folder));
      }
    }
  }

  /** Null if there are no usable keys and the replica {@code canWait} for some. */
  private static @Nullable SealedKeys readKeys(
      KeyFolder folder, Enclaves enclaves, @Nullable String deployment, boolean canWait)
      throws IOException {
    String problem;
    try {
      SealedKeys keys = folder.read(enclaves).orElse(null);
      if (keys != null && (deployment == null || deployment.equals(keys.deployment()))) {
        return keys;
      }
      problem = keys == null ? "the file does not exist" : "they belong to another deployment";
    } catch (EnclaveException e) {
      throw new IOException("Cannot start an enclave: " + e.getMessage() + ".", e);
    } catch (IOException e) {
      problem = e.getMessage();
    }
    String message = "No usable keys in " + folder.sealedFile() + ": " + problem + ".";
    if (!canWait) {
      throw new IOException(
          message
              + " To wait for the owner's keys, add to zoo.cfg the securekeeper.deployment line"
              + " that securekeeper init printed.");
    }
    LOG.warn("{}", message);
    return null;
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
    context.registerGauge("securekeeper_bundle_serial", () -> keys().serial());
    context.registerGauge("securekeeper_crossings", enclaves::crossings);
    context.registerGauge("securekeeper_enclaves_in_use", pool::inUse);
  }

  public void claim(@Nullable Path dataFolder) throws IOException {
    DataFolder.claim(Objects.requireNonNullElse(dataFolder, Path.of(".")), keys().deployment());
  }

  /** What sk_session_init in the entry enclave takes. */
  byte[] sessionSettings() {
    byte[] algorithm = (digestAlgorithm + "\0").getBytes(US_ASCII);
    byte[] superDigest = Authentication.superDigest();
    return ByteBuffer.allocate(2 * Integer.BYTES + algorithm.length + superDigest.length)
        .putInt(Limits.plaintext())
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

  Metrics metrics() {
    return metrics;
  }
}
