package org.securekeeper.history.internal.ledger;

import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** Lets a new ledger go on from {@code checkpoint}, if it is given the very index of that time. */
public record Seal(Checkpoint checkpoint, byte[] mac) {
  public static Seal read(WireReader from) throws MalformedMessageException {
    return new Seal(Checkpoint.read(from), from.bytes(Format.BLOCK_SIZE));
  }

  public byte[] encode() {
    return new WireWriter().bytes(checkpoint.encode()).bytes(mac).toBytes();
  }
}
