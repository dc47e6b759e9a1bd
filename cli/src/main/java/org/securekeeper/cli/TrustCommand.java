package org.securekeeper.cli;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.OwnerFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "trust", description = "Say which enclaves may have the keys.")
final class TrustCommand {
  @Command(description = "Approve measurements; by default, this build's.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "MEASUREMENT") @Nullable List<String> given)
      throws IOException {
    Collection<String> measurements = given == null ? MeasureCommand.ofThisBuild() : normal(given);
    try (OwnerFolder owner = options.open()) {
      owner.state().measurements.addAll(measurements);
      owner.save();
    }
    measurements.forEach(measurement -> System.out.println("Approved " + measurement));
  }

  @Command(description = "List the approved measurements.")
  void list(@Mixin OwnerOptions options) throws IOException {
    try (OwnerFolder owner = options.open()) {
      owner.state().measurements.forEach(System.out::println);
    }
  }

  @Command(description = "Give no further bundle to enclaves with these measurements.")
  void remove(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "MEASUREMENT", arity = "1..*") List<String> given)
      throws IOException {
    try (OwnerFolder owner = options.open()) {
      for (String measurement : normal(given)) {
        if (!owner.state().measurements.remove(measurement)) {
          throw new IOException(measurement + " is not an approved measurement.");
        }
      }
      owner.save();
    }
    System.out.println(
        "Removed. Such enclaves keep the keys that they have; 'rotate' makes a new one.");
  }

  private static List<String> normal(List<String> measurements) throws IOException {
    for (String measurement : measurements) {
      if (!measurement.matches("[0-9a-fA-F]{64}")) {
        throw new IOException(
            measurement + " is not 64 hex digits, as 'securekeeper measure' prints.");
      }
    }
    return measurements.stream().map(hex -> hex.toLowerCase(Locale.ROOT)).distinct().toList();
  }
}
