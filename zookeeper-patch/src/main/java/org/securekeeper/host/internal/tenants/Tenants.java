package org.securekeeper.host.internal.tenants;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.Mounts;
import org.securekeeper.history.internal.tenants.SharedTree;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.host.internal.verified.TreeKeeper;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tenants of a shared ensemble on this replica. It follows the table in ZooKeeper's tree. */
public final class Tenants implements TreeKeeper, Mounts.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Tenants.class);

  private final Premises premises;
  private final Map<Integer, Tenant> byNumber = new ConcurrentHashMap<>();

  /** Those that have been closed, while their last clients leave. */
  private final Set<Tenant> leaving = ConcurrentHashMap.newKeySet();

  private volatile SharedTree tree = new SharedTree(Mounts.Listener.NONE);
  private volatile @Nullable Serving serving;

  public Tenants(Premises premises) {
    this.premises = premises;
  }

  public Premises premises() {
    return premises;
  }

  @Override
  public SharedTree newTree() {
    SharedTree made = new SharedTree(this);
    tree = made;
    return made;
  }

  Mounts mounts() {
    return tree.mounts();
  }

  @Override
  public void committed() {
    Mount reached = tree.reached();
    Tenant tenant = reached != null && reached.tree().isFollowed() ? of(reached) : null;
    VerifiedHistory history = tenant == null ? null : tenant.history();
    if (history != null) {
      history.committed();
    }
  }

  /** A number can come again for another mount only if the first was never committed. */
  @Override
  public void mounted(Mount mount) {
    try {
      take(mount);
    } catch (IOException | RuntimeException e) { // the table must be the same on every replica
      LOG.error("Cannot serve the tenant {}", mount.terms().name(), e);
    }
  }

  private void take(Mount mount) throws IOException {
    Tenant known = byNumber.get(mount.number());
    if (known != null && Arrays.equals(known.mount().secret(), mount.secret())) {
      known.remount(mount);
      return;
    }
    for (Tenant former : all()) { // a snapshot can bring a tenant's next mount unannounced
      if (former.equals(known) || former.mount().folderName().equals(mount.folderName())) {
        close(former);
      }
    }
    byNumber.put(mount.number(), new Tenant(premises, mount, this::serving));
  }

  @Override
  public void ended(Mount mount) {
    Tenant tenant = of(mount);
    if (tenant != null) {
      close(tenant);
    }
  }

  private void close(Tenant tenant) {
    byNumber.remove(tenant.mount().number(), tenant);
    leaving.add(tenant);
    try {
      tenant.close();
    } catch (RuntimeException e) { // as above
      LOG.error("Cannot close the tenant {}", tenant.name(), e);
    }
  }

  /** Null if that mount is of an earlier tree, or its folder cannot be read. */
  public @Nullable Tenant of(Mount mount) {
    Tenant tenant = byNumber.get(mount.number());
    return tenant != null && tenant.mount().equals(mount) ? tenant : null;
  }

  @Nullable Tenant find(Predicate<Terms> wanted) {
    return mounts().find(wanted).map(this::of).orElse(null);
  }

  Collection<Tenant> all() {
    return byNumber.values();
  }

  /** Call it as a server starts. */
  public void serve(Serving newer) {
    serving = newer;
  }

  /** Null unless the replica serves, and so has only what is committed. */
  @Nullable Serving serving() {
    Serving now = serving;
    return now != null && now.isRunning() ? now : null;
  }

  /** Such as "leader". */
  public String role() {
    Serving now = serving();
    return now == null ? "looking" : now.role();
  }

  /** Frees what the tenants that are gone or idle still hold. */
  void tidy() {
    leaving.forEach(Tenant::close);
    leaving.removeIf(Tenant::isGone);
    Serving now = serving();
    for (Tenant tenant : all()) {
      if (now != null && tenant.mount().hasEnded() && now.isRunning()) {
        close(tenant); // the leader's snapshot did not have it
      } else {
        tenant.restIfIdle();
      }
    }
  }
}
