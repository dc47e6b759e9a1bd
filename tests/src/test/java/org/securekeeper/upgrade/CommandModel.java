package org.securekeeper.upgrade;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.securekeeper.cli.Main;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Puts the picocli model of the build that it is {@linkplain Isolated loaded with} into sentences,
 * such as "securekeeper client add --days: defaults to 365". Each is something that a script may
 * rely on, so a compatible change only adds sentences. The exception is {@link #REQUIRED}.
 */
public final class CommandModel implements Supplier<Set<String>> {
  /** Joins a command and something that it cannot do without. */
  static final String REQUIRED = " requires ";

  private static final List<String> NO_DEFAULT = List.of("null", "false", "0", "[]");

  private final Set<String> facts = new TreeSet<>();

  @Override
  public Set<String> get() {
    addCommand("securekeeper", new CommandLine(new Main()));
    return facts;
  }

  private void addCommand(String words, CommandLine command) {
    facts.add(words);
    for (OptionSpec option : command.getCommandSpec().options()) {
      for (String name : option.names()) {
        addArgument(words + " " + name, option);
        if (!option.fallbackValue().isEmpty()) {
          facts.add(words + " " + name + ": alone means " + option.fallbackValue());
        }
      }
      if (option.required()) {
        facts.add(words + REQUIRED + option.longestName());
      }
    }
    for (var positional : command.getCommandSpec().positionalParameters()) {
      String name = "argument " + positional.index().min();
      addArgument(words + " " + name, positional);
      if (positional.required()) {
        facts.add(words + REQUIRED + name);
      }
    }
    command.getSubcommands().forEach((name, sub) -> addCommand(words + " " + name, sub));
  }

  private void addArgument(String subject, ArgSpec argument) {
    // Two stands for any larger number.
    for (int n = argument.arity().min(); n <= Math.min(argument.arity().max(), 2); n++) {
      facts.add(subject + ": takes " + n);
    }
    if (argument.isMultiValue()) {
      facts.add(subject + ": repeats");
    }
    if (!argument.splitRegex().isEmpty()) {
      facts.add(subject + ": splits at " + argument.splitRegex());
    }
    if (argument.completionCandidates() != null) {
      argument.completionCandidates().forEach(value -> facts.add(subject + ": accepts " + value));
    }
    if (!argument.required()) {
      String value = argument.defaultValueString(true);
      facts.add(subject + ": defaults to " + (NO_DEFAULT.contains(value) ? "nothing" : value));
    }
  }
}
