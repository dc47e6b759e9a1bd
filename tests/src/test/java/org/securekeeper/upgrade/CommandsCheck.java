package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.upgrade.CommandModel.REQUIRED;

import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;

/** A command line that a release accepted means the same to today's build. */
@ForEachRelease
class CommandsCheck {
  @Parameter Release release;
  private Set<String> released;
  private Set<String> todays;

  @BeforeParameterizedClassInvocation
  void readBothModels() throws Exception {
    released = model(release.build());
    todays = model(Build.TODAY);
  }

  @Test
  void everyCommandFlagAndArgumentKeepsItsArityAndDefault() {
    assertThat(released).contains("securekeeper client add --days: defaults to 365");
    assertThat(released.stream().filter(fact -> !fact.contains(REQUIRED) && !todays.contains(fact)))
        .as("what no longer holds")
        .isEmpty();
  }

  @Test
  void noCommandRequiresMoreThanItDid() {
    assertThat(todays).contains("securekeeper server" + REQUIRED + "argument 0");
    assertThat(
            todays.stream()
                .filter(fact -> fact.contains(REQUIRED) && !released.contains(fact))
                .filter(fact -> released.contains(fact.split(REQUIRED)[0])))
        .as("what is newly required")
        .isEmpty();
  }

  private static Set<String> model(Build build) throws Exception {
    try (Isolated classes = new Isolated(build)) {
      return classes.<Supplier<Set<String>>>create(CommandModel.class.getName()).get();
    }
  }
}
