package org.securekeeper.protocol.internal;

import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** Writes the fields of a bundle, and finds them again. docs/stored-format.md describes each. */
public record Fields(WireWriter writer) {
  public Fields() {
    this(new WireWriter());
  }

  /** Adds a field that an enclave must understand, or else refuse the bundle. */
  public Fields add(BundleField tag, byte[] value) {
    writer.field(Format.MUST_UNDERSTAND | tag.code(), value);
    return this;
  }

  public Fields add(BundleField tag, WireWriter value) {
    return add(tag, value.toBytes());
  }

  /** Adds a field that an enclave may skip. */
  public Fields addOptional(BundleField tag, byte[] value) {
    writer.field(tag.code(), value);
    return this;
  }

  public byte[] toBytes() {
    return writer.toBytes();
  }

  /** The values of the fields with {@code tag}, among those before any damage. */
  public static List<byte[]> all(byte[] fields, int tag) {
    List<byte[]> values = new ArrayList<>();
    try {
      for (WireReader reader = new WireReader(fields); reader.hasMore(); ) {
        int found = reader.u32() & ~Format.MUST_UNDERSTAND;
        byte[] value = reader.sized();
        if (found == tag) {
          values.add(value);
        }
      }
      return values;
    } catch (MalformedMessageException damage) {
      return values;
    }
  }

  /** The value of the first field with {@code tag}; empty if there is none. */
  public static byte[] first(byte[] fields, BundleField tag) {
    return all(fields, tag.code()).stream().findFirst().orElse(new byte[0]);
  }
}
