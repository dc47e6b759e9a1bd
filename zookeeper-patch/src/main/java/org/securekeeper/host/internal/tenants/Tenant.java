package org.securekeeper.host.internal.tenants;

import io.netty.channel.Channel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.NoEnclaveException;
import org.securekeeper.host.internal.enclave.Places;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.host.internal.verified.Histories;
import org.securekeeper.host.internal.verified.TenantBounds;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one replica has of a tenant beside its tree: its keys, enclaves, history and connections. It
 * outlasts the trees that ZooKeeper loads, and ends with its mount.
 */
public final class Tenant implements Places, TenantBounds {
  private static final Logger LOG = LoggerFactory.getLogger(Tenant.class);

  /** A tenant's first client waits for an enclave. Later ones find one. */
  private static final int WARM_ENCLAVES = 2;

  /** A larger tree keeps its ledger, since starting another would hold up all tenants' writes. */
  private static final int RESTING_NODES_MAX = 10_000;

  /** ZooKeeper's own nodes are in the ledger too. */
  private static final int BUILT_IN_NODES = 4;

  private final Premises premises;
  private final Supplier<@Nullable Serving> serving;
  private final Usage usage;
  private final Deployment deployment;
  private final Set<Channel> connections = ConcurrentHashMap.newKeySet();

  /** Held while a history and a tree come together. */
  private final Object joining = new Object();

  private volatile Mount mount;
  private volatile @Nullable VerifiedHistory history;
  private volatile boolean closed;

  // These are under this object's lock.
  private long lastZxid;
  private long lastUse = System.nanoTime();

  Tenant(Premises premises, Mount mount, Supplier<@Nullable Serving> serving) throws IOException {
    this.premises = premises;
    this.mount = mount;
    this.serving = serving;
    this.usage = new Usage(name(), premises.fairRate());
    KeyFolder folder = premises.keys().ofTenant(mount.folderName());
    Deployment.Machine shared = premises.machine();
    PoolLimits pool = premises.pool();
    Ownership ownership = mount.terms().ownership();
    deployment =
        new Deployment(
            new Deployment.Machine(
                shared.enclaves(),
                new Turnstile(shared.poolThread(), 1),
                new Turnstile(shared.provisioningThread(), 1),
                new Turnstile(
                    shared.handshakeThreads(), Runtime.getRuntime().availableProcessors())),
            new Deployment.Start(ownership.deployment(), folder, ownership, usableKeys(folder)),
            new PoolLimits(
                pool.clientsPerEnclave(),
                Math.min(WARM_ENCLAVES, pool.warmEnclaves()),
                pool.maxEnclaves(),
                pool.maxHandshakes()),
            premises.sessions(),
            new Deployment.Tenancy(premises.metrics(), this, this::adopt));
  }

  /**
   * An owner can sign any bundle, so not even a malformed one may keep the replica from starting.
   */
  private @Nullable SealedKeys usableKeys(KeyFolder folder) {
    try {
      SealedKeys keys = folder.read(premises.machine().enclaves()).orElse(null);
      if (keys != null) {
        keys.roster(); // which throws if it is malformed
      }
      return keys != null && keys.manifest().ownership().equals(mount.terms().ownership())
          ? keys
          : null;
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The tenant {} has no usable keys in {}: {}",
          name(),
          folder.sealedFile(),
          e.getMessage());
      return null;
    }
  }

  private void adopt(VerifiedHistory verified) {
    verified.limitNodes(premises.maxNodes());
    verified.follow(this::server);
    synchronized (joining) {
      join(verified);
      history = verified;
    }
  }

  /** ZooKeeper has loaded the same mount again. */
  void remount(Mount same) {
    synchronized (joining) {
      mount = same;
      if (history != null) {
        join(history);
      }
    }
  }

  private void join(VerifiedHistory verified) {
    Path folder = DataFolder.tenantsIn(premises.dataDir()).resolve(mount.folderName());
    verified.follow(mount.tree(), mount.shift(), folder, this);
  }

  /** Null unless the replica serves. */
  public @Nullable ZooKeeperServer server() {
    Serving now = serving.get();
    return now == null || mount.hasEnded() ? null : now.serverOf(mount);
  }

  public String name() {
    return mount.terms().name();
  }

  public Mount mount() {
    return mount;
  }

  public Deployment deployment() {
    return deployment;
  }

  public Usage usage() {
    return usage;
  }

  /** Null unless this replica has its keys, and those are verified. */
  public @Nullable VerifiedHistory history() {
    return history;
  }

  /** Why this replica serves none of its clients. Empty if it does. */
  public String problem() {
    if (!deployment.hasKeys()) {
      return "it has no keys here; its owner must run provision";
    }
    VerifiedHistory verified = history;
    if (verified == null && mount.tree().isVerified()) {
      return "its data is verified, and its keys are not";
    }
    return verified == null ? "" : verified.problem();
  }

  /** Takes a connection that is about to begin its handshake. Null if it is refused. */
  public synchronized @Nullable Allowance admit(Channel channel) {
    try {
      if (closed || !deployment.hasKeys() || (history == null && mount.tree().isVerified())) {
        throw new RefusedException(closed ? "it has been removed" : problem());
      }
      if (history != null) {
        history.wake();
      }
    } catch (IOException e) {
      usage.warn(String.valueOf(e.getMessage()));
      return null;
    }
    Allowance allowance = new Allowance(mount, usage);
    lastUse = System.nanoTime();
    connections.add(channel);
    channel
        .closeFuture()
        .addListener(
            ended -> {
              connections.remove(channel);
              allowance.close();
            });
    return allowance;
  }

  @Override
  public void take() throws NoEnclaveException {
    boolean own = usage.clients.incrementAndGet() <= count();
    boolean shared = premises.clients().incrementAndGet() <= premises.maxClients();
    if (own && shared) {
      return;
    }
    giveBack();
    if (own) {
      throw new NoEnclaveException(
          "all tenants together have as many clients as securekeeper.maxEnclaves allows");
    }
    usage.refused(Limit.CONNECTIONS, count());
    throw new NoEnclaveException("the tenant " + name() + " has all the connections that it may");
  }

  @Override
  public void giveBack() {
    usage.clients.decrementAndGet();
    premises.clients().decrementAndGet();
  }

  @Override
  public int count() {
    return (int) mount.limit(Limit.CONNECTIONS);
  }

  @Override
  public int nodes() {
    return (int) mount.limit(Limit.NODES) + BUILT_IN_NODES;
  }

  @Override
  public long archiveBytes() {
    return mount.limit(Limit.ARCHIVE);
  }

  @Override
  public long pieceBytes() {
    return mount.limit(Limit.BYTES) + (32 << 20);
  }

  long used(Limit limit) {
    VerifiedHistory verified = history;
    return switch (limit) {
      case NODES -> mount.tree().nodes();
      case BYTES -> mount.tree().bytes();
      case CONNECTIONS -> usage.clients.get();
      case WATCHES -> mount.tree().getWatchCount();
      case REQUESTS -> usage.requests.get();
      case RATE -> 0;
      case ARCHIVE -> verified == null ? 0 : verified.archiveBytes();
    };
  }

  TenantReport report(String otherProblem) {
    String own = problem();
    return new TenantReport(
        mount.number(),
        mount.terms(),
        Amounts.of(this::used),
        history != null || mount.tree().isVerified(),
        own.isEmpty() ? otherProblem : own);
  }

  /** Gives up its enclaves and threads, if it has had no client and no write for long enough. */
  synchronized void restIfIdle() {
    TenantTree tree = mount.tree();
    if (!connections.isEmpty() || tree.lastProcessedZxid != lastZxid) {
      lastZxid = tree.lastProcessedZxid;
      lastUse = System.nanoTime();
    } else if (System.nanoTime() - lastUse > premises.idle().toNanos()) {
      deployment.rest();
      VerifiedHistory verified = history;
      if (verified != null) {
        tree.atRest(() -> rest(verified, tree));
      }
    }
  }

  private void rest(VerifiedHistory verified, TenantTree tree) {
    try {
      verified.restAfter(premises.idle());
    } catch (IOException e) {
      LOG.warn("Cannot close the archive of the tenant {}: {}", name(), e.getMessage());
    }
    if (verified.isResting() && tree.nodes() <= RESTING_NODES_MAX) {
      tree.books().close();
    }
  }

  /** Ends its connections, enclaves and threads. Its files stay. */
  void close() {
    closed = true;
    usage.fair.close();
    connections.forEach(Channel::close);
    Histories histories = deployment.histories();
    if (histories != null) {
      histories.giveBack(histories.latest());
    }
    deployment.rest();
  }

  /** Whether it is closed, and has nothing left that closing it again would end. */
  boolean isGone() {
    return closed && connections.isEmpty() && deployment.entryEnclaves() == 0;
  }
}
