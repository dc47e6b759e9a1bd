package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.messages.ProviderMessages;

/**
 * How the provider's commands reach the replica that a zoo.cfg describes.
 *
 * @param token from its keyDir
 */
public record ProviderAccess(InetSocketAddress address, byte[] token) {
  public static ProviderAccess of(Path zooCfg) throws IOException {
    Properties before = (Properties) System.getProperties().clone();
    try {
      return of(ServerFile.read(zooCfg));
    } finally {
      System.setProperties(before); // ZooKeeper's parser puts the file's lines there
    }
  }

  private static ProviderAccess of(ServerFile file) throws IOException {
    Settings settings =
        Settings.withKeysByDefaultIn(Preflight.defaultKeyDir(file), System.getProperties());
    if (settings.sharing() == null) {
      throw new BadInputException(
          file.path() + " is not of a shared ensemble: it lacks securekeeper.shared=true.");
    }
    Path token = settings.keyDir().resolve(ProviderMessages.TOKEN_FILE);
    if (Files.notExists(token)) {
      throw new BadInputException(
          "There is no " + token + ". Start the replica, and run this on its machine.");
    }
    InetSocketAddress port = file.clientAddresses().get(0);
    boolean anywhere = port.getAddress().isAnyLocalAddress();
    return new ProviderAccess(
        anywhere ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port.getPort()) : port,
        Files.readAllBytes(token));
  }
}
