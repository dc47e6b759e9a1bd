package org.securekeeper.host;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes the tagged fields of a bundle, and finds them. enclaves/common/provisioning/bundle.h has the tags. */
public final class Fields {
  public static final int VERSION = 1;
  public static final int OWNERS = 2;
  public static final int SERIAL = 3;
  public static final int PREVIOUS = 4;
  public static final int TIME = 5;
  public static final int RECIPIENT = 6;
  public static final int SECRETS_HASH = 7;
  public static final int KEY_STATE = 8;
  public static final int CERTIFICATE = 9;
  public static final int CLIENT_CA = 10;
  public static final int REVOKED = 11;
  public static final int CLEAR_SCHEME = 12;
  public static final int HOST_SUPER_DIGEST = 13;
  public static final int SALT = 14;
  public static final int NAME_KEY = 15;
  public static final int ROOT_SIV = 16;
  public static final int SEQUENCE_KEY = 17;
  public static final int PAYLOAD_KEY = 18;
  public static final int SUPER_DIGEST = 19;
  public static final int POLICY = 21;

  /** Optional, and for the host alone: which set of name keys this is. */
  public static final int KEY_SET = 1000;

  private static final int MUST_UNDERSTAND = 0x80000000;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  /** Adds a field that an enclave must understand, or else refuse the bundle. */
  public Fields add(int tag, byte[] value) {
    return addOptional(MUST_UNDERSTAND | tag, value);
  }

  public Fields add(int tag, long value) {
    return add(tag, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }

  public Fields addOptional(int tag, byte[] value) {
    bytes.writeBytes(ByteBuffer.allocate(8).putInt(tag).putInt(value.length).array());
    bytes.writeBytes(value);
    return this;
  }

  public byte[] toBytes() {
    return bytes.toByteArray();
  }

  /** The values of the fields with {@code tag}, among those before any damage. */
  public static List<byte[]> all(byte[] fields, int tag) {
    List<byte[]> values = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(fields); rest.remaining() >= 8; ) {
      int found = rest.getInt() & ~MUST_UNDERSTAND;
      int size = rest.getInt();
      if (size < 0 || size > rest.remaining()) {
        break;
      }
      byte[] value = new byte[size];
      rest.get(value);
      if (found == tag) {
        values.add(value);
      }
    }
    return values;
  }

  public static Optional<byte[]> find(byte[] fields, int tag) {
    return all(fields, tag).stream().findFirst();
  }
}
