package org.securekeeper.history.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a bundle's manifest tells the host of a verified deployment.
 *
 * @param term the number of this set of witnesses
 * @param era the seal of the tree that the era started from
 * @param witnesses each as HOST:PORT, in the order of their anchors
 */
public record Roster(long term, Seal era, List<String> witnesses) {
  private static final int VERSION = 1;
  private static final int WITNESSES_MAX = 3;
  private static final String ADDRESS = "[\\w.:\\[\\]-]{1,255}:\\d{1,5}";

  public Roster {
    witnesses = List.copyOf(witnesses);
  }

  /** Null if the deployment is not verified. */
  public static @Nullable Roster of(Manifest manifest) throws MalformedMessageException {
    byte[] field = Fields.first(manifest.fields(), BundleField.ROSTER);
    if (field.length == 0) {
      return null;
    }
    WireReader in = new WireReader(field);
    if (in.u32() != VERSION) {
      throw new MalformedMessageException("the list of witnesses needs a newer release");
    }
    long term = in.u64();
    Seal era = Seal.read(in);

    List<String> witnesses =
        WireReader.split(in.rest(), WITNESSES_MAX).stream()
            .map(address -> new String(address, US_ASCII))
            .toList();
    if (witnesses.isEmpty() || !witnesses.stream().allMatch(one -> one.matches(ADDRESS))) {
      throw new MalformedMessageException("the list of witnesses is malformed");
    }
    return new Roster(term, era, witnesses);
  }

  public byte[] encode() {
    WireWriter out = new WireWriter().u32(VERSION).u64(term).bytes(era.encode());
    witnesses.forEach(address -> out.sized(address.getBytes(US_ASCII)));
    return out.toBytes();
  }

  public int majority() {
    return witnesses.size() / 2 + 1;
  }
}
