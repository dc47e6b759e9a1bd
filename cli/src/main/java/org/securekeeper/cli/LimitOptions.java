package org.securekeeper.cli;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** The limits that the provider gives a tenant. */
final class LimitOptions {
  private static final String UNITS = "KMGT";
  private static final Pattern NUMBER = Pattern.compile("(?i)(\\d{1,20}) ?(?:([KMGT])(?:iB)?)?");

  @Option(names = "--nodes", paramLabel = "N", description = "Nodes in its tree.")
  @Nullable String nodes;

  @Option(
      names = "--bytes",
      paramLabel = "SIZE",
      description = "Of its stored paths, values and ACLs, such as 512M.")
  @Nullable String bytes;

  @Option(names = "--connections", paramLabel = "N", description = "On each replica.")
  @Nullable String connections;

  @Option(names = "--watches", paramLabel = "N", description = "On each replica.")
  @Nullable String watches;

  @Option(names = "--requests", paramLabel = "N", description = "In flight on each replica.")
  @Nullable String requests;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Requests a second on each replica, or none.")
  @Nullable String rate;

  @Option(
      names = "--archive",
      paramLabel = "SIZE",
      description = "Of its archive, if it is verified.")
  @Nullable String archive;

  /** With 0 for each that was not given. */
  Amounts given() throws BadInputException {
    Map<Limit, Long> numbers = new HashMap<>();
    for (Limit limit : Limit.values()) {
      String text = textOf(limit);
      numbers.put(limit, text == null ? 0 : parse(limit, text));
    }
    return Amounts.of(limit -> numbers.getOrDefault(limit, 0L));
  }

  private @Nullable String textOf(Limit limit) {
    return switch (limit) {
      case NODES -> nodes;
      case BYTES -> bytes;
      case CONNECTIONS -> connections;
      case WATCHES -> watches;
      case REQUESTS -> requests;
      case RATE -> rate;
      case ARCHIVE -> archive;
    };
  }

  private static long parse(Limit limit, String text) throws BadInputException {
    if (limit == Limit.RATE && text.equalsIgnoreCase("none")) {
      return limit.most();
    }
    Matcher parts = NUMBER.matcher(text.strip());
    if (parts.matches() && (parts.group(2) == null || isSize(limit))) {
      int power =
          parts.group(2) == null ? 0 : UNITS.indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
      BigInteger number = new BigInteger(parts.group(1)).shiftLeft(10 * power);
      if (number.signum() > 0 && number.compareTo(BigInteger.valueOf(limit.most())) <= 0) {
        return number.longValue();
      }
    }
    throw new BadInputException(
        "--%s must be a whole number from 1 to %s%s, not \"%s\"."
            .formatted(
                limit.word(),
                isSize(limit) ? show(limit, limit.most()) : limit.most(),
                isSize(limit) ? ", where K, M, G and T are powers of 1024" : "",
                text));
  }

  private static boolean isSize(Limit limit) {
    return limit == Limit.BYTES || limit == Limit.ARCHIVE;
  }

  /** As its option would have it. */
  static String show(Limit limit, long number) {
    if (limit == Limit.RATE && number == limit.most()) {
      return "none";
    }
    int power =
        isSize(limit) && number > 0
            ? Math.min(UNITS.length(), Long.numberOfTrailingZeros(number) / 10)
            : 0;
    return (number >> (10 * power)) + (power == 0 ? "" : UNITS.substring(power - 1, power));
  }
}
