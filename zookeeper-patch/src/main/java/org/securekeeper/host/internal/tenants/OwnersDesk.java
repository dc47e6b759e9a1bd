package org.securekeeper.host.internal.tenants;

import io.netty.channel.ChannelHandlerContext;
import java.util.HexFormat;
import java.util.List;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.provisioning.ProvisioningHandler;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.StatusReport;

/**
 * The start of a provisioning conversation on a port that all tenants share. It asks which
 * deployment is meant, and then makes way for that tenant's own handler.
 */
final class OwnersDesk extends Requests {
  /** The largest request that an owner starts with names a path. */
  private static final int SIZE_MAX = 64 << 10;

  private final Tenants tenants;

  OwnersDesk(Tenants tenants) {
    super(SIZE_MAX);
    this.tenants = tenants;
  }

  @Override
  void take(ChannelHandlerContext context, byte[] request) {
    try {
      List<byte[]> values = Messages.values(request);
      if (Messages.verb(values).equals(Messages.SELECT) && values.size() == 2) {
        select(context, HexFormat.of().formatHex(values.get(1)));
      } else {
        EnclaveFactory enclaves = tenants.premises().machine().enclaves();
        var status =
            new StatusReport(
                new Manifest(new byte[0]),
                tenants.role(),
                enclaves.platform().images().platform(),
                enclaves.measurement(EnclaveKind.ENTRY));
        answer(context, status.encode(Messages.WHICH));
      }
    } catch (MalformedMessageException e) {
      refuse(context, "the request is malformed");
    }
  }

  private void select(ChannelHandlerContext context, String deployment) {
    Tenant tenant = tenants.find(terms -> terms.ownership().deployment().equals(deployment));
    if (tenant == null) {
      refuse(
          context,
          tenants.serving() == null
              ? "it is starting, or has no quorum"
              : "this deployment is no tenant here. Have the provider admit it with 'securekeeper tenant add'");
      return;
    }
    context
        .pipeline()
        .addAfter(
            context.name(),
            null,
            new ProvisioningHandler(tenant.deployment().provisioning(), tenants::role));
    answer(context, Messages.encode(Messages.OK, List.of()));
    context.pipeline().remove(this);
  }
}
