package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.Charter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "trust", description = "Say which enclaves may have the keys.")
final class TrustCommand {
  @Command(description = "Approve measurements; by default, this build's.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "MEASUREMENT") @Nullable List<String> given)
      throws IOException, GeneralSecurityException {
    Collection<String> measurements = given == null ? ThisBuild.measurements() : normal(given);
    try (OwnerFolder owner = options.open()) {
      options.decide(owner, owner.state().approving(measurements));
    }
    measurements.forEach(measurement -> System.out.println("Approved " + measurement));
  }

  @Command(description = "List the approved measurements.")
  void list(@Mixin OwnerOptions options) throws IOException {
    try (OwnerFolder owner = options.open()) {
      owner.state().charter().measurements().forEach(System.out::println);
    }
  }

  @Command(description = "Give no further bundle to enclaves with these measurements.")
  void remove(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "MEASUREMENT", arity = "1..*") List<String> given)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      options.decide(owner, owner.state().withdrawing(normal(given)));
    }
    System.out.println(
        "Removed. Such enclaves keep the keys that they have; 'rotate' makes a new one.");
  }

  private static Set<String> normal(List<String> given) throws IOException {
    Set<String> measurements = new LinkedHashSet<>();
    for (String text : given) {
      measurements.add(Charter.measurement(text));
    }
    return measurements;
  }
}
