package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.zookeeper.ZooKeeperMain;
import org.securekeeper.owner.internal.folder.ClientFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "shell",
    description = "Open ZooKeeper's own command line with a client's credentials.")
final class ShellCommand implements Callable<Integer> {
  @Option(
      names = "--client",
      paramLabel = "DIR",
      defaultValue = DevCommand.FOLDER + "/client",
      description = "Default: ${DEFAULT-VALUE}.")
  Path folder;

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT,...",
      defaultValue = "localhost:2181",
      description = "Default: ${DEFAULT-VALUE}.")
  String servers;

  @Parameters(paramLabel = "COMMAND", description = "One command to run, such as: ls /")
  List<String> command = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    System.getProperties().putAll(ClientFolder.read(folder));
    List<String> arguments = new ArrayList<>(List.of("-server", servers));
    arguments.addAll(command);
    ZooKeeperMain.main(arguments.toArray(new String[0]));
    return 0;
  }
}
