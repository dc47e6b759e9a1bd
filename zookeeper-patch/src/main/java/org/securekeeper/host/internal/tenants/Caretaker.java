package org.securekeeper.host.internal.tenants;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Order;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that looks after all tenants of a replica. It opens their ports, lets idle ones
 * rest, cleans up after removed ones, and carries out the provider's orders.
 */
public final class Caretaker {
  private static final Logger LOG = LoggerFactory.getLogger(Caretaker.class);
  private static final int TICK_MILLIS = 500;
  private static final int COMMIT_SECONDS = 60;

  private final Tenants tenants;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("securekeeper-tenants", true));
  private volatile @Nullable TenantPorts ports;
  private String trouble = "";

  public Caretaker(Tenants tenants) {
    this.tenants = tenants;
  }

  /** Tenants' ports get the event loops and handlers of the first client port that calls this. */
  public synchronized void start(ServerBootstrap listener, InetAddress host) {
    if (ports == null) {
      ports = new TenantPorts(listener, host);
      thread.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  public void stop() {
    thread.shutdownNow();
  }

  private void tick() {
    try {
      ports()
          .keep(
              tenants.all().stream()
                  .map(this::portOf)
                  .filter(port -> port != 0)
                  .collect(Collectors.toSet()));
      tenants.tidy();
      Serving serving = tenants.serving();
      if (serving != null) {
        serving.tick();
      }
      TenantFolders.sweep(tenants);
      trouble = "";
    } catch (IOException | RuntimeException e) { // or there would be no next tick
      if (!trouble.equals(e.toString())) {
        LOG.warn("Cannot look after the tenants", e);
      }
      trouble = e.toString();
    }
  }

  private TenantPorts ports() {
    return Objects.requireNonNull(ports);
  }

  private int portOf(Tenant tenant) {
    return tenants.premises().portOf(tenant.mount().terms());
  }

  /** The whole message that answers a request of the provider's, who has been authenticated. */
  CompletableFuture<byte[]> answer(byte[] request) {
    return CompletableFuture.supplyAsync(() -> begin(request), thread)
        .thenCompose(Function.identity())
        .completeOnTimeout(
            "The ensemble has not confirmed it in time. See with 'tenant list' whether it took effect.",
            COMMIT_SECONDS,
            TimeUnit.SECONDS)
        .thenApplyAsync(refusal -> conclude(request, refusal), thread);
  }

  private CompletableFuture<String> begin(byte[] request) {
    try {
      Serving serving = tenants.serving();
      if (serving == null || ports == null) {
        throw new RefusedException("The replica does not serve: it is starting, or has no quorum.");
      }
      if (request.length == 0) {
        return CompletableFuture.completedFuture("");
      }
      Order order = Order.decode(request);
      requireFreePort(order);
      OrderRequest submitted = new OrderRequest(order, serving.replicaId());
      serving.submit(submitted);
      return submitted.refusal();
    } catch (IOException e) {
      return CompletableFuture.completedFuture(String.valueOf(e.getMessage()));
    }
  }

  private void requireFreePort(Order order) throws IOException {
    int port = 0;
    if (order instanceof Order.Add add) {
      tenants.mounts().requireAdmissible(add.terms());
      port = add.terms().port();
    } else if (order instanceof Order.Change change) {
      port = change.port();
    }
    if (port > 0) {
      ports().requireFree(port + tenants.premises().portOffset());
    }
  }

  /** The provider hears of a change once this replica has acted on it. */
  private byte[] conclude(byte[] request, String refusal) {
    if (!refusal.isEmpty()) {
      return Messages.refusal(refusal);
    }
    if (request.length > 0) {
      tick();
      return Messages.encode(Messages.OK, List.of(new byte[0]));
    }
    List<TenantReport> all =
        tenants.all().stream()
            .sorted(Comparator.comparing(Tenant::name))
            .map(tenant -> tenant.report(ports().problem(portOf(tenant))))
            .toList();
    return Messages.encode(Messages.OK, List.of(TenantReport.encode(all)));
  }
}
