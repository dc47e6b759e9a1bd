package org.securekeeper.host.internal.tenants;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.zookeeper.metrics.MetricsContext;
import org.apache.zookeeper.server.ServerMetrics;
import org.securekeeper.history.internal.tenants.Limit;

/**
 * The metrics of a shared ensemble. Each is labelled with a tenant's name, which is a DNS label.
 */
public final class TenantMetrics {
  private final MetricsContext context;
  private final Tenants tenants;

  private TenantMetrics(MetricsContext context, Tenants tenants) {
    this.context = context;
    this.tenants = tenants;
  }

  public static void register(MetricsContext context, Tenants tenants) {
    Premises premises = tenants.premises();
    premises.metrics().register(context);
    context.registerGauge("securekeeper_tenants", () -> tenants.all().size());
    context.registerGauge("securekeeper_clients", premises.clients()::get);
    context.registerGauge("securekeeper_max_clients", premises::maxClients);
    new TenantMetrics(context, tenants).registerEach();
    dropMetricsByName();
  }

  /**
   * ZooKeeper keeps these for every name that was ever below a root, so a tenant could fill the
   * heap.
   */
  private static void dropMetricsByName() {
    try {
      for (String name : List.of("READ", "WRITE", "QUOTA_EXCEEDED_ERROR")) {
        Field metric = ServerMetrics.class.getField(name + "_PER_NAMESPACE");
        metric.setAccessible(true);
        metric.set(ServerMetrics.getMetrics(), metric.get(ServerMetrics.NULL_METRICS));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the ZooKeeper that SecureKeeper was built for", e);
    }
  }

  private void registerEach() {
    for (Limit limit : Limit.values()) {
      each("max_" + limit.word(), tenant -> tenant.mount().limit(limit));
      if (limit != Limit.RATE) {
        each(limit.word(), tenant -> tenant.used(limit));
      }
    }
    for (Limit limit : List.of(Limit.NODES, Limit.BYTES, Limit.CONNECTIONS, Limit.WATCHES)) {
      each("refused_" + limit.word(), tenant -> tenant.usage().refusals(limit));
    }
    each("received", tenant -> tenant.usage().received.sum());
    each("pauses", tenant -> tenant.usage().pauses.sum());
    each("ready", tenant -> tenant.problem().isEmpty() ? 1 : 0);
    each("enclaves", tenant -> tenant.deployment().entryEnclaves());
    each("denials", tenant -> tenant.deployment().metrics().denials());
    each("integrity_failures", tenant -> tenant.deployment().metrics().integrityFailures());
    each("handshake_failures", tenant -> tenant.deployment().metrics().failedHandshakes());
    each("lies", tenant -> tenant.history() == null ? 0 : tenant.history().lies().total());
    each(
        "certificate_expiry_seconds",
        tenant ->
            tenant.deployment().hasKeys()
                ? tenant.deployment().manifest().certificateExpiry().getEpochSecond()
                : 0);
  }

  private void each(String name, ToLongFunction<Tenant> value) {
    context.registerGaugeSet(
        "securekeeper_tenant_" + name,
        () -> {
          Map<String, Number> values = new HashMap<>();
          tenants.all().forEach(tenant -> values.put(tenant.name(), value.applyAsLong(tenant)));
          return values;
        });
  }
}
