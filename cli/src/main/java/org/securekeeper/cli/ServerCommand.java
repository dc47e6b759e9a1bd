package org.securekeeper.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "server", description = "Run one replica in the foreground.")
final class ServerCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ZOO_CFG")
  Path zooCfg;

  @Option(
      names = "--standby-port",
      paramLabel = "PORT",
      description =
          "Where the owner reaches a replica that waits for the tail of a migration. Default: its clientPort.")
  int standbyPort;

  @Override
  public Integer call() throws IOException {
    if (standbyPort < 0 || standbyPort > 0xffff) {
      throw new BadInputException("--standby-port must be from 1 to 65535.");
    }
    // ZooKeeper speaks only once the start is certain, so that a refusal stands alone.
    Logger zooKeeper = (Logger) LoggerFactory.getLogger("org.apache.zookeeper");
    Level configured = zooKeeper.getLevel();
    zooKeeper.setLevel(Level.OFF);
    Replica replica = ThisProcess.start(zooCfg, standbyPort);
    zooKeeper.setLevel(
        System.getProperty("logback.configurationFile") == null ? Level.INFO : configured);
    replica.runZooKeeper(zooCfg);
    return 0;
  }
}
