package org.securekeeper.host.internal.tenants;

import io.netty.channel.ChannelHandlerContext;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.ProviderMessages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The replica's side of {@link ProviderMessages}. */
final class ProviderDesk extends Requests {
  private static final Logger LOG = LoggerFactory.getLogger(ProviderDesk.class);
  private static final LogLimiter STRANGERS =
      new LogLimiter(LOG, "false proofs of the provider's token");

  private final byte[] token;
  private final Caretaker caretaker;
  private final byte[] nonce = new byte[ProviderMessages.SECRET_SIZE];
  private long requests;

  ProviderDesk(byte[] token, Caretaker caretaker) {
    super(ProviderMessages.SIZE_MAX);
    this.token = token;
    this.caretaker = caretaker;
    new SecureRandom().nextBytes(nonce);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    super.handlerAdded(context);
    answer(context, Messages.encode(Messages.OK, List.of(nonce)));
  }

  @Override
  void take(ChannelHandlerContext context, byte[] request) {
    int start = Math.min(request.length, ProviderMessages.SECRET_SIZE);
    byte[] order = Arrays.copyOfRange(request, start, request.length);
    if (MessageDigest.isEqual(
        Arrays.copyOf(request, start), ProviderMessages.proof(token, nonce, requests++, order))) {
      extend(context);
      caretaker
          .answer(order)
          .thenAcceptAsync(message -> answer(context, message), context.executor());
    } else {
      STRANGERS.warn(
          "Refused an order from {}, which lacks the provider's token",
          context.channel().remoteAddress());
      refuse(context, "That is not the token of the replica on this port.");
    }
  }
}
