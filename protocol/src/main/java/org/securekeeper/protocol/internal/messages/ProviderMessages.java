package org.securekeeper.protocol.internal.messages;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * The provider's conversation with a replica of a shared ensemble, on its client port. After {@link
 * #MAGIC}, the replica sends a nonce. Each request is then sized, and is a proof followed by an
 * order, or by nothing if it asks for the list of tenants. Answers are {@link Messages}.
 *
 * <p>The proof shows that the sender can read the token in the replica's keyDir.
 */
public final class ProviderMessages {
  /** "SKT1" */
  public static final int MAGIC = 0x534b5431;

  public static final String TOKEN_FILE = "provider.token";

  /** Of the token, the nonce and a proof. */
  public static final int SECRET_SIZE = 32;

  /** The most of a tree that one order brings. */
  public static final int PIECE_SIZE = 256 << 10;

  public static final int SIZE_MAX = PIECE_SIZE + 1024;

  private ProviderMessages() {}

  /** Requests count from 0. */
  public static byte[] proof(byte[] token, byte[] nonce, long request, byte[] order) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(token, mac.getAlgorithm()));
      mac.update(new WireWriter().bytes(nonce).u64(request).toBytes());
      return mac.doFinal(order);
    } catch (GeneralSecurityException e) {
      throw new LinkageError("Every Java has HMAC with SHA-256", e);
    }
  }
}
