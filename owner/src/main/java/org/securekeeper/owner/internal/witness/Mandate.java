package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HexFormat;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * The owner's word to one term's witnesses on which log they sign for. Replicas carry it, sealed.
 *
 * @param origin names the history in its checkpoints
 * @param seed of the log's key. Other people's verifiers want that signature beside the witnesses'.
 */
public record Mandate(String origin, byte[] seed) {
  /** Keeps it apart from whatever else may be sealed under a term's key. */
  private static final byte[] PURPOSE = "mandate".getBytes(US_ASCII);

  public static Mandate of(StorageKeys keys, int era) {
    return new Mandate(
        "securekeeper/" + HexFormat.of().formatHex(keys.deployment()) + "/" + era, keys.log(era));
  }

  /** Leaves out the key. */
  @Override
  public String toString() {
    return "the mandate for " + origin;
  }

  NoteKey key() {
    return NoteKey.ofLog(origin, seed);
  }

  public byte[] seal(byte[] termKey) throws MachineException {
    return new OwnerChannel(termKey)
        .seal(new WireWriter().bytes(seed).bytes(origin.getBytes(UTF_8)).toBytes(), PURPOSE);
  }

  static Mandate open(byte[] sealed, byte[] termKey) throws IOException {
    WireReader in =
        new OwnerChannel(termKey)
            .open(sealed, PURPOSE)
            .orElseThrow(() -> new RefusedException("the mandate is not of its term"));
    byte[] seed = in.bytes(Format.KEY_SIZE);
    return new Mandate(new String(in.rest(), UTF_8), seed);
  }
}
