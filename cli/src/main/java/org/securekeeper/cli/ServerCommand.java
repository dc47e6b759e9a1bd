package org.securekeeper.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "server", description = "Run one replica in the foreground.")
final class ServerCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ZOO_CFG")
  Path zooCfg;

  @Override
  public Integer call() throws IOException {
    // ZooKeeper speaks only once the start is certain, so that a refusal stands alone.
    Logger zooKeeper = (Logger) LoggerFactory.getLogger("org.apache.zookeeper");
    Level configured = zooKeeper.getLevel();
    zooKeeper.setLevel(Level.OFF);
    ThisProcess.start(zooCfg);
    zooKeeper.setLevel(
        System.getProperty("logback.configurationFile") == null ? Level.INFO : configured);
    QuorumPeerMain.main(new String[] {zooCfg.toAbsolutePath().toString()});
    return 0;
  }
}
