package org.securekeeper.history.internal.witness;

import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** The constants of an enum on the wire, each as its place in the declaration. */
public final class Codes {
  private Codes() {}

  @SuppressWarnings("EnumOrdinal") // each such enum says that its order is fixed
  public static int of(Enum<?> constant) {
    return constant.ordinal();
  }

  public static <E extends Enum<E>> E read(WireReader in, Class<E> type)
      throws MalformedMessageException {
    int code = in.u32();
    E[] constants = type.getEnumConstants();
    if (code < 0 || code >= constants.length) {
      throw new MalformedMessageException("a message has the unknown code " + code);
    }
    return constants[code];
  }
}
