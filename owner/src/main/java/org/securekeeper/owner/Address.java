package org.securekeeper.owner;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** A replica's client port. */
public record Address(String host, int port) {
  private static final String HOST = "[A-Za-z0-9_.-]+";
  private static final Pattern FORM =
      Pattern.compile("(?:(" + HOST + ")|\\[([0-9A-Fa-f:.]+)]):([1-9][0-9]{0,4})");

  public static Address parse(String text) throws IOException {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65535) {
      throw new BadInputException("\"" + text + "\" is not HOST:PORT.");
    }
    String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
    return new Address(host.toLowerCase(Locale.ROOT), Integer.parseInt(parts.group(3)));
  }

  /** Whether a certificate can hold {@code name} as a DNS name or an IP address. */
  public static boolean isName(String name) {
    return name.matches("(\\*\\.)?" + HOST)
        || NetUtil.createByteArrayFromIpAddressString(name) != null;
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
