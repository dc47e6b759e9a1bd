package org.securekeeper.host.internal.deployment;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.metrics.MetricsContext;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.host.internal.enclave.Counter;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.enclave.EntryPool;
import org.securekeeper.host.internal.enclave.HandshakeQueue;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.enclave.NoEnclaveException;
import org.securekeeper.host.internal.enclave.Places;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.KeysInForce;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.host.internal.verified.Histories;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.slf4j.LoggerFactory;

/**
 * All that one owner's deployment has on this replica: its keys, its enclaves and its counts. It
 * holds nothing of the process, so several can stand side by side. Until its first keys come, it
 * can only be provisioned.
 */
public final class Deployment {
  /** What the deployments of one process share. Only the last runs several tasks at a time. */
  public record Machine(
      EnclaveFactory enclaves,
      Executor poolThread,
      Executor provisioningThread,
      Executor handshakeThreads) {}

  /**
   * What a deployment starts from.
   *
   * @param id in hex
   * @param data whose the data folders are; null if they are empty
   * @param keys null if there are none that this build can use
   */
  public record Start(
      String id, KeyFolder folder, @Nullable Ownership data, @Nullable SealedKeys keys) {}

  /**
   * What differs for a tenant. It has no enclave and no thread until something needs one.
   *
   * @param total the counts of all tenants
   * @param onHistory gets its history when it has verified keys, before any client comes
   */
  public record Tenancy(Metrics total, Places places, Consumer<VerifiedHistory> onHistory) {}

  private record Running(EntryPool pool, Counter counter, @Nullable Histories histories) {}

  /** The tenant whose write this thread is preparing. The patched line has no way to say it. */
  private static final ThreadLocal<@Nullable Deployment> PREPARING = new ThreadLocal<>();

  private static final LogLimiter KEYLESS =
      new LogLimiter(LoggerFactory.getLogger(Deployment.class), "sequential creates without keys");

  private final String id;
  private final Machine machine;
  private final PoolLimits limits;
  private final SessionSettings sessionSettings;
  private final @Nullable Tenancy tenancy;
  private final Places places;
  private final Metrics metrics;
  private final ProvisioningService provisioning;
  private final HandshakeQueue handshakes;
  private volatile @Nullable Running running;

  public Deployment(
      Machine machine, Start start, PoolLimits limits, SessionSettings sessionSettings) {
    this(machine, start, limits, sessionSettings, null);
  }

  /** {@code tenancy} is null in a single ensemble. */
  public Deployment(
      Machine machine,
      Start start,
      PoolLimits limits,
      SessionSettings sessionSettings,
      @Nullable Tenancy tenancy) {
    this.id = start.id();
    this.tenancy = tenancy;
    this.places = tenancy == null ? Places.ANY : tenancy.places();
    this.metrics = new Metrics(tenancy == null ? null : tenancy.total());
    this.machine = machine;
    this.limits = limits;
    this.sessionSettings = sessionSettings;
    this.handshakes =
        new HandshakeQueue(
            machine.handshakeThreads(),
            limits.maxHandshakes(),
            () -> !occupancy().isFull(),
            System::nanoTime);
    SealedKeys keys = start.keys();
    Ownership required = keys == null ? start.data() : keys.manifest().ownership();
    this.provisioning =
        new ProvisioningService(
            machine.enclaves(),
            new KeysInForce(start.folder(), start.id(), required, keys, this::putInForce),
            machine.provisioningThread(),
            this::occupancy,
            this::history);
    if (keys != null) {
      putInForce(keys);
    }
  }

  private void putInForce(SealedKeys keys) {
    byte[] entry = keys.bundles().get(EnclaveKind.ENTRY);
    byte[] counter = keys.bundles().get(EnclaveKind.COUNTER);
    Roster roster = keys.roster();
    Running now = running;
    if (now == null) {
      boolean lazy = tenancy != null;
      Histories histories =
          roster == null
              ? null
              : new Histories(machine.enclaves(), counter, keys.manifest(), roster, lazy);
      if (tenancy != null && histories != null) {
        tenancy.onHistory().accept(histories.take());
      }
      running =
          new Running(
              new EntryPool(machine.enclaves(), limits, machine.poolThread(), entry, places, lazy),
              new Counter(machine.enclaves(), metrics, counter, !lazy),
              histories);
    } else {
      if (roster != null && now.histories() != null) {
        now.histories().load(counter, keys.manifest(), roster);
      }
      now.counter().load(counter);
      now.pool().load(entry);
    }
  }

  /** Null unless the deployment has its keys, and is verified. */
  public @Nullable Histories histories() {
    Running now = running;
    return now == null ? null : now.histories();
  }

  private @Nullable VerifiedHistory history() {
    Histories all = histories();
    return all == null ? null : all.latest();
  }

  public boolean hasKeys() {
    return running != null;
  }

  /** Where new connections wait for their handshakes. */
  public HandshakeQueue handshakes() {
    return handshakes;
  }

  private Occupancy occupancy() {
    Running now = running;
    return new Occupancy(
        now == null ? 0 : now.pool().clients(),
        Math.min(places.count(), limits.maxEnclaves() * limits.clientsPerEnclave()));
  }

  /** Ends its counter and the entry enclaves that have no client, until they are needed again. */
  public void rest() {
    Running now = running;
    if (now != null) {
      now.pool().rest();
      now.counter().rest();
    }
  }

  /** With those that are warm. */
  public int entryEnclaves() {
    Running now = running;
    return now == null ? 0 : now.pool().enclaves();
  }

  /** A place in an entry enclave for a new connection. */
  public EntryPool.EnclaveLease lease(EntryPool.LeaseHolder holder) throws IOException {
    Running now = running;
    if (now == null) {
      throw new NoEnclaveException("the deployment has no keys yet");
    }
    return now.pool().lease(holder);
  }

  /** As {@link Counter#number}. It fails while the deployment has no keys. */
  public Counter.Node number(String path, byte @Nullable [] data, int number)
      throws KeeperException {
    Running now = running;
    if (now == null) {
      KEYLESS.warn(
          "Cannot number a sequential node: this leader has no keys of the deployment {}, whose owner must run provision",
          id);
      throw new KeeperException.SystemErrorException();
    }
    return now.counter().number(path, data, number);
  }

  /** Call it only once the deployment {@linkplain #hasKeys has keys}. */
  public Counter counter() {
    return Objects.requireNonNull(running).counter();
  }

  /** Of the bundle in force. Call it only once the deployment {@linkplain #hasKeys has keys}. */
  public Manifest manifest() {
    return Objects.requireNonNull(provisioning.keys()).manifest();
  }

  /** Call it only once the deployment {@linkplain #hasKeys has keys}. */
  public void registerMetrics(MetricsContext context) {
    metrics.register(context);
    context.registerGauge("securekeeper_bundle_serial", () -> manifest().serial());
    context.registerGauge(
        "securekeeper_certificate_expiry_seconds",
        () -> manifest().certificateExpiry().getEpochSecond());
    context.registerGauge(
        "securekeeper_certificate_lifetime_seconds",
        () -> manifest().certificateExpiry().getEpochSecond() - manifest().time());
    context.registerGauge(
        "securekeeper_enclaves_in_use", Objects.requireNonNull(running).pool()::inUse);
    context.registerGauge("securekeeper_clients", () -> occupancy().clients());
    context.registerGauge("securekeeper_max_clients", () -> occupancy().places());
    context.registerGauge("securekeeper_waiting_handshakes", handshakes::waiting);
  }

  public ProvisioningService provisioning() {
    return provisioning;
  }

  public SessionSettings sessionSettings() {
    return sessionSettings;
  }

  public Metrics metrics() {
    return metrics;
  }

  public static void prepareFor(@Nullable Deployment tenant) {
    PREPARING.set(tenant);
  }

  public static @Nullable Deployment preparing() {
    return PREPARING.get();
  }
}
