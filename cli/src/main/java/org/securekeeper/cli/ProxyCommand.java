package org.securekeeper.cli;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.common.NetUtils;
import org.securekeeper.cli.internal.RenewedTls;
import org.securekeeper.client.internal.proxy.Proxy;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "proxy",
    description =
        "Connect clients without TLS, from their own machine. Whoever can reach its port acts as"
            + " the client whose credentials it has.")
final class ProxyCommand implements Callable<Integer> {
  private static final String ALLOW_REMOTE = "--insecure-allow-remote-clients";

  @Mixin CredentialOptions credentials;

  @Option(
      names = "--server",
      required = true,
      paramLabel = "HOST:PORT,...",
      description = "The replicas, by the names in their certificates.")
  String servers;

  @Option(
      names = "--listen",
      paramLabel = "[HOST:]PORT",
      defaultValue = "127.0.0.1:2181",
      description = "Default: ${DEFAULT-VALUE}.")
  String listen;

  @Option(
      names = ALLOW_REMOTE,
      description = "Allow --listen to name an address other than loopback.")
  boolean allowRemote;

  @Option(
      names = "--max-connections",
      paramLabel = "N",
      defaultValue = "60",
      description = "Default: ${DEFAULT-VALUE}.")
  int maxConnections;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    if (maxConnections < 1 || maxConnections > 10_000) {
      throw new BadInputException("--max-connections must be from 1 to 10000.");
    }
    InetSocketAddress address = listenAddress();
    List<InetSocketAddress> replicas = addresses("--server", servers);
    RenewedTls tls = new RenewedTls(credentials::read);
    try (ServerSocket listener = bind(address)) {
      System.out.printf(
          "Listening on %s, %s.%n",
          NetUtils.formatInetAddr(
              new InetSocketAddress(address.getAddress(), listener.getLocalPort())),
          tls.attests() ? "and attesting each replica" : "without attesting");
      if (!address.getAddress().isLoopbackAddress()) {
        System.err.println(
            "WARNING: Other machines can act as this client, and their traffic is in clear.");
      }
      Proxy proxy = new Proxy(replicas, tls, maxConnections);
      proxy.probe();
      proxy.serve(listener);
    }
    return 0;
  }

  private InetSocketAddress listenAddress() throws BadInputException {
    var given = addresses("--listen", listen.matches("\\d+") ? "127.0.0.1:" + listen : listen);
    var address = new InetSocketAddress(given.get(0).getHostString(), given.get(0).getPort());
    if (given.size() > 1 || address.isUnresolved()) {
      throw new BadInputException(
          "--listen takes one address of this machine, not " + listen + ".");
    }
    if (!address.getAddress().isLoopbackAddress() && !allowRemote) {
      throw new BadInputException(
          listen
              + " is not on loopback. Whoever reached it would act as this client, in clear. Run"
              + " the proxy on the client's own machine, or give "
              + ALLOW_REMOTE
              + ".");
    }
    return address;
  }

  private static List<InetSocketAddress> addresses(String flag, String text)
      throws BadInputException {
    String refusal = flag + " takes HOST:PORT, not '" + text + "'.";
    if (text.contains("/")) {
      throw new BadInputException(refusal + " A chroot goes in the client's own connect string.");
    }
    try {
      List<InetSocketAddress> addresses = new ConnectStringParser(text).getServerAddresses();
      if (addresses.isEmpty()
          || addresses.stream().anyMatch(a -> !a.getHostString().matches("\\S+"))) {
        throw new BadInputException(refusal);
      }
      return addresses;
    } catch (IllegalArgumentException e) {
      throw new BadInputException(refusal, e);
    }
  }

  private ServerSocket bind(InetSocketAddress address) throws BadInputException {
    try {
      return new ServerSocket(
          address.getPort(), Math.max(128, maxConnections), address.getAddress());
    } catch (IOException e) {
      throw new BadInputException("Cannot listen on " + listen + ": " + e.getMessage() + ".", e);
    }
  }
}
