package org.securekeeper.protocol.internal.messages;

import java.util.stream.Stream;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * An enclave's answer to a challenge: claims that name the keys which it has just made, and the
 * platform's evidence that this enclave makes those claims.
 */
public record Offer(byte[] claims, byte[] evidence) {
  /** The whole answer, with its length. */
  public static byte[] encode(PerKind<Offer> offers) {
    return Messages.encode(
        Messages.OK,
        offers.inOrder().stream()
            .flatMap(offer -> Stream.of(offer.claims, offer.evidence))
            .toList());
  }

  /** Reads an answer that has lost its length. */
  public static PerKind<Offer> decode(byte[] answer)
      throws RefusedException, MalformedMessageException {
    var values = Messages.openAnswer(answer, 2 * PerKind.COUNT).iterator();
    return PerKind.from(kind -> new Offer(values.next(), values.next()));
  }
}
