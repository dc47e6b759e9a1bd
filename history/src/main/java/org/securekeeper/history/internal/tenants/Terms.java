package org.securekeeper.history.internal.tenants;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * On what terms the provider has admitted a tenant.
 *
 * @param ownership whose keys open its tree
 * @param port its own; 0 if its clients must name it by SNI
 */
public record Terms(String name, Ownership ownership, int port, Amounts limits) {
  /** It can be the first label of a host name, a folder's name, and a label of a metric. */
  private static final String NAME = "[a-z]([a-z0-9-]{0,61}[a-z0-9])?";

  public static String requireName(String name) throws BadInputException {
    if (!name.matches(NAME)) {
      throw new BadInputException(
          "\"%s\" cannot name a tenant. Use up to 63 small letters, digits and hyphens, with a letter first and no hyphen last."
              .formatted(name));
    }
    return name;
  }

  byte[] encode() {
    return new WireWriter()
        .sized(name.getBytes(US_ASCII))
        .sized(HexFormat.of().parseHex(ownership.deployment()))
        .u32(ownership.keySet())
        .u32(port)
        .sized(limits.encode())
        .toBytes();
  }

  static Terms decode(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    String name = new String(in.sized(), US_ASCII);
    if (!name.matches(NAME)) {
      throw new MalformedMessageException("a tenant's name is malformed");
    }
    var ownership = new Ownership(HexFormat.of().formatHex(in.sized()), in.u32());
    return new Terms(name, ownership, in.u32(), Amounts.decode(in.sized()));
  }
}
