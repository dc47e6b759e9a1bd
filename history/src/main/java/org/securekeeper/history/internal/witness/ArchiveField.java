package org.securekeeper.history.internal.witness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a bundle's manifest tells the host for the sake of its archive.
 *
 * @param mandate lets the term's witnesses sign checkpoints. Only they can open it.
 * @param replicas each as HOST:PORT
 */
public record ArchiveField(byte[] mandate, List<String> replicas) {
  /** Of a bundle from an owner's command that knows no archive. */
  public static final ArchiveField NONE = new ArchiveField(new byte[0], List.of());

  private static final int VERSION = 1;
  private static final int REPLICAS_MAX = 1000;

  public static ArchiveField of(Manifest manifest) {
    try {
      WireReader in = new WireReader(Fields.first(manifest.fields(), BundleField.ARCHIVE));
      if (in.u32() != VERSION) {
        return NONE;
      }
      return new ArchiveField(
          in.sized(),
          WireReader.split(in.rest(), REPLICAS_MAX).stream()
              .map(address -> new String(address, UTF_8))
              .toList());
    } catch (MalformedMessageException absent) {
      return NONE;
    }
  }

  public byte[] encode() {
    WireWriter out = new WireWriter().u32(VERSION).sized(mandate);
    replicas.forEach(address -> out.sized(address.getBytes(UTF_8)));
    return out.toBytes();
  }
}
