package org.securekeeper.host;

import java.util.List;
import java.util.Optional;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireWriter;

/** Writes the tagged fields of a bundle, and finds them. The tags are those of release 1. */
@Deprecated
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
  public static final int KEY_SET = 1000;

  private final WireWriter writer;

  public Fields() {
    this(new WireWriter());
  }

  public Fields(WireWriter writer) {
    this.writer = writer;
  }

  public Fields add(int tag, byte[] value) {
    return addOptional(Format.MUST_UNDERSTAND | tag, value);
  }

  public Fields add(int tag, long value) {
    return add(tag, new WireWriter().u64(value).toBytes());
  }

  public Fields addOptional(int tag, byte[] value) {
    writer.field(tag, value);
    return this;
  }

  public byte[] toBytes() {
    return writer.toBytes();
  }

  public static List<byte[]> all(byte[] fields, int tag) {
    return org.securekeeper.protocol.internal.Fields.all(fields, tag);
  }

  public static Optional<byte[]> find(byte[] fields, int tag) {
    return all(fields, tag).stream().findFirst();
  }
}
