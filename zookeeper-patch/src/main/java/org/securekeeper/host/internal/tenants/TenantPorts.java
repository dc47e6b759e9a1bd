package org.securekeeper.host.internal.tenants;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.net.InetAddress;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on the port of each tenant that has one. */
final class TenantPorts {
  private static final Logger LOG = LoggerFactory.getLogger(TenantPorts.class);

  private final ServerBootstrap listener;
  private final InetAddress host;
  private final Map<Integer, Channel> open = new ConcurrentHashMap<>();
  private final Map<Integer, String> failures = new ConcurrentHashMap<>();

  TenantPorts(ServerBootstrap listener, InetAddress host) {
    this.listener = listener;
    this.host = host;
  }

  /** Opens and closes ports, and tries again those that it could not open. For one thread. */
  void keep(Set<Integer> wanted) {
    for (int port : Set.copyOf(open.keySet())) {
      if (!wanted.contains(port)) {
        Objects.requireNonNull(open.remove(port)).close().awaitUninterruptibly();
      }
    }
    failures.keySet().retainAll(wanted);
    for (int port : wanted) {
      try {
        if (!open.containsKey(port)) {
          open.put(port, bind(port));
          failures.remove(port);
        }
      } catch (MachineException e) {
        if (failures.put(port, String.valueOf(e.getMessage())) == null) {
          LOG.error("A tenant's own port is not served. {}", e.getMessage());
        }
      }
    }
  }

  /** Throws unless a tenant could have that port on this replica. */
  void requireFree(int port) throws MachineException {
    if (!open.containsKey(port)) {
      bind(port).close().awaitUninterruptibly();
    }
  }

  private Channel bind(int port) throws MachineException {
    ChannelFuture bound = port > 0xffff ? null : listener.bind(host, port).awaitUninterruptibly();
    if (bound == null || !bound.isSuccess()) {
      throw new MachineException(
          "Cannot listen on port %d of %s: %s. Stop what uses it, or choose another port."
              .formatted(
                  port,
                  host.getHostAddress(),
                  bound == null ? "there is no such port" : bound.cause().getMessage()));
    }
    return bound.channel();
  }

  /** Empty unless it cannot be opened. */
  String problem(int port) {
    return failures.getOrDefault(port, "");
  }
}
