package org.securekeeper.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "proxy", description = "Connect a client without TLS, from its own machine.")
final class ProxyCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    throw new IOException("This build has no proxy yet.");
  }
}
