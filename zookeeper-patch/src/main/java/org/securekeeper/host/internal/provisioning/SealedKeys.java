package org.securekeeper.host.internal.provisioning;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The content of keys.sealed: the bundle that each kind of enclave has sealed to itself. All are in
 * one file, so that they change together.
 *
 * @param manifest the public part of the entry enclave's bundle
 */
public record SealedKeys(Manifest manifest, PerKind<byte[]> bundles) {
  private static final byte[] MAGIC = "SKSEALED".getBytes(US_ASCII);
  private static final int VERSION = 1;

  public byte[] encode() {
    WireWriter file = new WireWriter().bytes(MAGIC).u32(VERSION).sized(manifest.fields());
    bundles.inOrder().forEach(file::sized);
    return file.bytes(Sha256.of(file.toBytes())).toBytes();
  }

  /** The checksum protects nothing. It tells a damaged file from one that is another machine's. */
  public static SealedKeys decode(byte[] file) throws DamagedFileException {
    try {
      WireReader whole = new WireReader(file);
      byte[] content = whole.bytes(file.length - Format.HASH_SIZE);
      WireReader reader = new WireReader(content);
      if (!Arrays.equals(Sha256.of(content), whole.rest())
          || !Arrays.equals(reader.bytes(MAGIC.length), MAGIC)) {
        throw new DamagedFileException("the file is damaged");
      }
      int version = reader.u32();
      if (version != VERSION) {
        throw new DamagedFileException(
            "the file has format " + version + ", which needs a newer release");
      }
      var keys = new SealedKeys(new Manifest(reader.sized()), PerKind.from(kind -> reader.sized()));
      if (reader.hasMore()) {
        throw new DamagedFileException("the file is damaged");
      }
      return keys;
    } catch (MalformedMessageException e) {
      throw new DamagedFileException("the file is damaged", e);
    }
  }

  /** Null if the deployment is not verified. */
  public @Nullable Roster roster() {
    try {
      Roster roster = Roster.of(manifest);
      if (roster != null && roster.era().checkpoint().size() != 0) {
        throw new MalformedMessageException("the era does not start at its first entry");
      }
      return roster;
    } catch (MalformedMessageException e) { // the enclaves have accepted the owner's signature
      throw new UncheckedIOException(e);
    }
  }
}
