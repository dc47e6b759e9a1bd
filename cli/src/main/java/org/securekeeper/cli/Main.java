package org.securekeeper.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.Version;
import org.slf4j.LoggerFactory;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The securekeeper command. It exits with 0, with 1 for a failure, or with 2 for wrong usage. */
@Command(
    name = "securekeeper",
    description = "Apache ZooKeeper for hosts you do not trust.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      DevCommand.class,
      ServerCommand.class,
      WitnessCommand.class,
      TenantCommand.class,
      ShellCommand.class,
      ProxyCommand.class,
      InitCommand.class,
      ProvisionCommand.class,
      MemberCommand.class,
      ShareCommand.class,
      ProposalCommand.class,
      CharterCommand.class,
      ReleaseCommand.class,
      RehearseCommand.class,
      ServiceCommand.class,
      ServeCommand.class,
      SealCommand.Unseal.class,
      SealCommand.Seal.class,
      ClientCommand.class,
      ClientCaCommand.class,
      CrlCommand.class,
      ServerCaCommand.class,
      RotateCommand.class,
      CatchUpCommand.class,
      PassphraseCommand.class,
      PolicyCommand.class,
      TrustCommand.class,
      SettingsCommand.class,
      MeasureCommand.class,
      StatusCommand.class,
      DoctorCommand.class,
      MigrateCommand.Import.class,
      MigrateCommand.Export.class,
      RekeyCommand.class,
      EraCommand.class,
      BackupCommand.class,
      VerifyCommand.class,
      RepairCommand.class,
      RestoreCommand.class,
      AuditCommand.class,
      HistoryCommand.class,
      PurgeCommand.class,
      PathCommand.class,
      RevealCommand.class,
      ReceiptCommand.class,
      AutoComplete.GenerateCompletion.class,
    })
public final class Main implements CommandLine.IVersionProvider {
  public static void main(String[] arguments) {
    System.exit(run(arguments));
  }

  private static int run(String[] arguments) {
    CommandLine command =
        parserFor(arguments).setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    Optional.ofNullable(command.getSubcommands().get("shell"))
        .ifPresent(shell -> shell.setStopAtPositional(true));
    command.setExecutionExceptionHandler(
        (failure, line, parsed) -> {
          if (failure instanceof ProposedException) {
            return 0;
          }
          if (!(failure instanceof IOException
              || failure instanceof GeneralSecurityException
              || failure instanceof IllegalArgumentException)) {
            throw failure;
          }
          System.err.println("securekeeper: " + Terminal.printable(describe(failure)));
          return 1;
        });
    if (arguments.length > 0 && !List.of("server", "shell").contains(arguments[0])) {
      // ZooKeeper's code logs what it then throws, and the one line above says that already.
      ((Logger) LoggerFactory.getLogger("org.apache.zookeeper")).setLevel(Level.OFF);
    }
    try {
      int code = command.execute(arguments);
      if (code == 0) {
        adjourn(command.getParseResult());
      }
      return code;
    } catch (IOException e) {
      System.err.println(
          "securekeeper: Done, but the request for shares is still there. "
              + Terminal.printable(describe(e)));
      return 1;
    } catch (OutOfMemoryError e) {
      System.err.println(
          "securekeeper: Out of memory. Raise it with SECUREKEEPER_JVM_FLAGS=-Xmx8g or the like.");
      return 1;
    }
  }

  /** Reading the flags of all commands would take longer than most of them run. */
  private static CommandLine parserFor(String[] arguments) {
    for (Class<?> one : Main.class.getAnnotation(Command.class).subcommands()) {
      if (arguments.length > 0
          && one != AutoComplete.GenerateCompletion.class
          && one.getAnnotation(Command.class).name().equals(arguments[0])) {
        return new CommandLine(new Alone()).addSubcommand(one);
      }
    }
    return new CommandLine(new Main());
  }

  /** The top of a parser that has only the command which was named. */
  @Command(
      name = "securekeeper",
      mixinStandardHelpOptions = true,
      versionProvider = Main.class,
      scope = ScopeType.INHERIT)
  private static final class Alone {}

  /** Shares that were released to a command serve until it has succeeded once. */
  private static void adjourn(CommandLine.ParseResult parsed) throws IOException {
    for (CommandLine ran : parsed.asCommandLineList()) {
      for (Object mixin : ran.getMixins().values()) {
        if (mixin instanceof OwnerOptions options) {
          options.adjourn();
        }
      }
    }
  }

  private static String describe(Exception failure) {
    if (failure instanceof NoSuchFileException) {
      return "There is no file " + failure.getMessage() + ".";
    }
    return failure instanceof AccessDeniedException
        ? "No permission to use " + failure.getMessage() + "."
        : String.valueOf(failure.getMessage());
  }

  @Override
  public String[] getVersion() {
    return new String[] {
      "SecureKeeper " + Main.class.getPackage().getImplementationVersion(),
      "Apache ZooKeeper " + Version.getVersion().split("-", 2)[0]
    };
  }
}
