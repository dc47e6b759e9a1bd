package org.securekeeper.client.internal.receipt;

import java.util.ArrayList;
import java.util.List;

/**
 * What a receipt needs of an entry of the history.
 *
 * @param commitment the SHA-256 of the request's note
 * @param sequenceNumbers those of the nodes that the request's sequential operations created
 */
record Entry(long zxid, long error, byte[] commitment, List<Integer> sequenceNumbers) {
  private static final int NOTED_INTENT = 5;
  private static final int BYTES_BEFORE_COMMITMENT = 20;
  private static final int SEQUENCE_NUMBER = 0x80000001;

  static Entry parse(byte[] bytes) throws MalformedException {
    Fields entry = new Fields(bytes, "The receipt's entry");
    long zxid = entry.littleEndianLong();
    entry.skip(2 * Long.BYTES); // the host's time, which proves nothing, and the session
    long error = entry.littleEndianLong();
    entry.skip(Long.BYTES);
    Fields intent = entry.sized();
    if (intent.remaining() == 0 || intent.littleEndianInt() != NOTED_INTENT) {
      throw new MalformedException("The receipt's entry is not a client's write with a note.");
    }
    intent.skip(BYTES_BEFORE_COMMITMENT);
    return new Entry(zxid, error, intent.take(Sha256.BYTES), sequenceNumbers(entry));
  }

  private static List<Integer> sequenceNumbers(Fields effects) throws MalformedException {
    List<Integer> numbers = new ArrayList<>();
    while (effects.remaining() > 0) {
      int tag = effects.bigEndianInt();
      Fields value = effects.sized();
      if (tag == SEQUENCE_NUMBER) {
        if (value.remaining() != Integer.BYTES) {
          throw effects.malformed("a sequence number does not have four bytes");
        }
        numbers.add(value.bigEndianInt());
      }
    }
    return numbers;
  }
}
