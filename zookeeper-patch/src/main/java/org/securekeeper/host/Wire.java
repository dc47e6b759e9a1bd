package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The provisioning protocol, which a client port speaks to whoever starts with {@link #MAGIC}. It
 * needs no secure channel: evidence and bundles protect themselves. A message is a 32-bit length
 * and a list of values, of which the first is a verb; a value is a 32-bit length and bytes.
 */
public final class Wire {
  /** "SKP1" */
  public static final int MAGIC = 0x534b5031;

  public static final int MESSAGE_MAX = 8 << 20;

  /**
   * Answered with the manifest in force (or nothing), the role, the platform and the entry
   * enclave's measurement.
   */
  public static final String STATUS = "status";

  /** With deployment and nonce. Answered with claims and evidence for each kind of enclave. */
  public static final String CHALLENGE = "challenge";

  /** After a challenge on the same connection, with a delivery for each kind of enclave. */
  public static final String INSTALL = "install";

  public static final String OK = "ok";

  /** With the reason, as text. */
  public static final String REFUSED = "refused";

  private Wire() {}

  /** A whole message, with its length. */
  public static byte[] message(String verb, byte[]... values) {
    List<byte[]> all = new ArrayList<>(List.of(verb.getBytes(UTF_8)));
    all.addAll(Arrays.asList(values));
    return join(List.of(join(all)));
  }

  public static byte[] join(List<byte[]> values) {
    ByteBuffer joined =
        ByteBuffer.allocate(values.stream().mapToInt(value -> Integer.BYTES + value.length).sum());
    values.forEach(value -> joined.putInt(value.length).put(value));
    return joined.array();
  }

  public static List<byte[]> split(byte[] joined) throws IOException {
    List<byte[]> values = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(joined); rest.hasRemaining(); ) {
      int size = rest.remaining() >= Integer.BYTES ? rest.getInt() : -1;
      if (size < 0 || size > rest.remaining() || values.size() == 16) {
        throw new IOException("a provisioning message is malformed");
      }
      byte[] value = new byte[size];
      rest.get(value);
      values.add(value);
    }
    return values;
  }
}
