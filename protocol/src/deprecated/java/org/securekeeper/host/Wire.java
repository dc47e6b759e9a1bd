package org.securekeeper.host;

import java.io.IOException;
import java.util.List;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.messages.Messages;

/** The framing of the provisioning protocol. */
@Deprecated
public final class Wire {
  public static final int MAGIC = Messages.MAGIC;
  public static final int MESSAGE_MAX = Messages.SIZE_MAX;
  public static final String STATUS = Messages.STATUS;
  public static final String CHALLENGE = Messages.CHALLENGE;
  public static final String INSTALL = Messages.INSTALL;
  public static final String OK = Messages.OK;
  public static final String REFUSED = Messages.REFUSED;

  private Wire() {}

  public static byte[] message(String verb, byte[]... values) {
    return Messages.encode(verb, List.of(values));
  }

  public static byte[] join(List<byte[]> values) {
    return WireWriter.join(values);
  }

  public static List<byte[]> split(byte[] joined) throws IOException {
    return Messages.values(joined);
  }
}
