package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.zookeeper.ZooKeeperMain;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "shell",
    description = "Open ZooKeeper's own command line with a client's credentials.")
final class ShellCommand implements Callable<Integer> {
  @Mixin CredentialOptions credentials;

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT,...",
      defaultValue = "localhost:2181",
      description = "Default: ${DEFAULT-VALUE}.")
  String servers;

  @Parameters(paramLabel = "COMMAND", description = "One command to run, such as: ls /")
  List<String> command = new ArrayList<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    credentials.read().install();
    List<String> arguments = new ArrayList<>(List.of("-server", servers));
    arguments.addAll(command);
    ZooKeeperMain.main(arguments.toArray(new String[0]));
    return 0;
  }
}
