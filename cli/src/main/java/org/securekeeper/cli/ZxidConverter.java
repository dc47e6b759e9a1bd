package org.securekeeper.cli;

import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads a zxid as ZooKeeper prints it, in hexadecimal after 0x, or as kazoo does, in decimal. */
final class ZxidConverter implements CommandLine.ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    boolean hexadecimal = text.matches("0[xX][0-9a-fA-F]+");
    if (!hexadecimal && !text.matches("[0-9]+")) {
      throw new TypeConversionException(
          "'%s' is not a zxid. Write it as 0x10000002a, or in decimal as 4294967338."
              .formatted(Terminal.printable(text)));
    }
    try {
      return hexadecimal ? Long.parseLong(text.substring(2), 16) : Long.parseLong(text);
    } catch (NumberFormatException tooLarge) {
      throw new TypeConversionException(
          "'%s' is not a zxid. The highest is 0x%x.".formatted(text, Long.MAX_VALUE));
    }
  }
}
