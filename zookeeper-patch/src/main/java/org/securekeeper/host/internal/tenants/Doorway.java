package org.securekeeper.host.internal.tenants;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.host.internal.provisioning.ProvisioningHandler;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.ProviderMessages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whom a new connection to a shared ensemble is for. A wrong choice only fails it. */
public final class Doorway {
  private static final Logger LOG = LoggerFactory.getLogger(Doorway.class);
  private static final LogLimiter NAMELESS = new LogLimiter(LOG, "clients that name no tenant");

  private final Tenants tenants;
  private final Caretaker caretaker;
  private final byte[] token;

  /** Makes the provider's token, unless keyDir has it. */
  public Doorway(Tenants tenants) throws IOException {
    this.tenants = tenants;
    this.caretaker = new Caretaker(tenants);
    Path file = tenants.premises().keys().path().resolve(ProviderMessages.TOKEN_FILE);
    if (!Files.exists(file) || Files.size(file) != ProviderMessages.SECRET_SIZE) {
      byte[] fresh = new byte[ProviderMessages.SECRET_SIZE];
      new SecureRandom().nextBytes(fresh);
      SafeFiles.createPrivateDirectories(SafeFiles.parent(file));
      SafeFiles.write(file, fresh);
    }
    token = Files.readAllBytes(file);
  }

  public Tenants tenants() {
    return tenants;
  }

  public Caretaker caretaker() {
    return caretaker;
  }

  /** The tenant that has this port for itself, if any does. */
  public @Nullable Tenant atPort(int port) {
    return tenants.find(terms -> tenants.premises().portOf(terms) == port);
  }

  /** The tenant whose name is the first label of {@code host}, which a client has asked for. */
  public @Nullable Tenant named(String host, Channel client) {
    String label = host.split("\\.", 2)[0];
    Tenant tenant = tenants.find(terms -> terms.name().equals(label));
    if (tenant == null) {
      NAMELESS.warn(
          "Refused a client at {}: {}. It must use its tenant's own port, or a host name that begins with the tenant's name.",
          client.remoteAddress(),
          host.isEmpty() ? "it names no host" : "the host that it names is no tenant's");
    }
    return tenant;
  }

  /** What follows {@code word} on a port that all tenants share. Null if it begins nothing. */
  public @Nullable ChannelHandler onSharedPort(int word) {
    return switch (word) {
      case Messages.MAGIC -> new OwnersDesk(tenants);
      case ProviderMessages.MAGIC -> new ProviderDesk(token, caretaker);
      default -> null;
    };
  }

  /** The same on a tenant's own port. */
  public @Nullable ChannelHandler onOwnPort(int word, int port) {
    Tenant tenant = word == Messages.MAGIC ? atPort(port) : null;
    return tenant == null
        ? null
        : new ProvisioningHandler(tenant.deployment().provisioning(), tenants::role);
  }
}
