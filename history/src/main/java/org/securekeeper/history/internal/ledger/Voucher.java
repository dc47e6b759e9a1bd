package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * The ledger's word that some facts held through a span of its history. Only an entry enclave can
 * check it.
 *
 * @param bytes as that enclave takes them
 */
public record Voucher(UUID incarnation, long from, long to, byte[] bytes) {
  static final int SIZE = 56;

  public static Voucher of(byte[] bytes) {
    ByteBuffer span = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    return new Voucher(
        new UUID(span.getLong(), span.getLong()), span.getLong(), span.getLong(), bytes);
  }
}
