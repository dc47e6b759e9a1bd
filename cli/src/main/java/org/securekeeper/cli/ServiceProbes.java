package org.securekeeper.cli;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.ConnectionLimit;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.provisioning.Patrol;
import org.securekeeper.owner.internal.service.ServiceStatus;
import org.securekeeper.owner.internal.service.Vault;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * A key service's probes and metrics. Anyone may ask, so no answer has a name or a reason in it.
 */
final class ServiceProbes extends AbstractHandler {
  private static final String PREFIX = "securekeeper_service_";
  private static final int THREADS = 8;
  private static final int CONNECTIONS_MAX = 256;
  private static final int IDLE_MILLIS = 5000;

  private final Vault vault;
  private final Outcomes outcomes;

  ServiceProbes(Vault vault, Outcomes outcomes) {
    this.vault = vault;
    this.outcomes = outcomes;
  }

  /** Until the process ends. */
  void listen(Address address) throws MachineException {
    QueuedThreadPool threads = new QueuedThreadPool(THREADS);
    threads.setDaemon(true);
    Server server = new Server(threads);
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost(address.host());
    connector.setPort(address.port());
    connector.setIdleTimeout(IDLE_MILLIS);
    server.addConnector(connector);
    server.addBean(new ConnectionLimit(CONNECTIONS_MAX, server));
    server.setHandler(this);
    try {
      server.start();
    } catch (Exception e) { // as Jetty declares it
      throw new MachineException(
          "Cannot listen on %s: %s. Choose another with --probes."
              .formatted(address, e.getMessage()),
          e);
    }
  }

  @Override
  public void handle(
      String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    base.setHandled(true);
    response.setContentType(TextFormat.CONTENT_TYPE_004);
    switch (path) {
      case "/alive" -> response.getWriter().println("alive");
      case "/ready" -> {
        ServiceStatus status = vault.status();
        response.setStatus(
            status.isReady()
                ? HttpServletResponse.SC_OK
                : HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response
            .getWriter()
            .println(
                status.isReady()
                    ? "ready"
                    : status.sealed()
                        ? "not ready: it is sealed"
                        : "not ready: its last round has failed");
      }
      case "/metrics" ->
          TextFormat.write004(
              response.getWriter(), Collections.enumeration(metrics(vault.status())));
      default -> {
        response.setStatus(HttpServletResponse.SC_NOT_FOUND);
        response.getWriter().println("ask for /alive, /ready or /metrics");
      }
    }
  }

  private List<Collector.MetricFamilySamples> metrics(ServiceStatus status) {
    var replicas =
        new GaugeMetricFamily(
            PREFIX + "replicas", "Admitted replicas, as of the last round.", List.of("condition"));
    for (Patrol.Condition condition : Patrol.Condition.values()) {
      replicas.addMetric(
          List.of(condition.name().toLowerCase(Locale.ROOT)), (double) status.count(condition));
    }
    return List.of(
        new GaugeMetricFamily(
            PREFIX + "sealed", "1 while it lacks the secrets.", status.sealed() ? 1 : 0),
        new GaugeMetricFamily(
            PREFIX + "shares", "Shares that it holds while it is sealed.", status.given().size()),
        new GaugeMetricFamily(PREFIX + "threshold", "Shares that it takes.", status.threshold()),
        new GaugeMetricFamily(
            PREFIX + "charter", "The number of the charter that it is under.", status.charter()),
        new GaugeMetricFamily(
            PREFIX + "failing",
            "1 if its last round has failed.",
            status.problem().isEmpty() ? 0 : 1),
        new GaugeMetricFamily(
            PREFIX + "unfinished",
            "1 while a floor, a witness or a CRL is not up to date.",
            status.unfinished().isEmpty() ? 0 : 1),
        replicas,
        new CounterMetricFamily(
            PREFIX + "bundles_total",
            "Bundles that replicas have confirmed.",
            (double) outcomes.deliveries()),
        new CounterMetricFamily(
            PREFIX + "refused_shares_total",
            "Shares that it has refused.",
            (double) vault.refusedShares()));
  }
}
