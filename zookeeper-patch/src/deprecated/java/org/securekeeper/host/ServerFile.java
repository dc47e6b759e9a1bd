package org.securekeeper.host;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a zoo.cfg says of folders and ports. */
@Deprecated
public record ServerFile(
    Path path,
    List<Path> dataFolders,
    List<InetSocketAddress> clientAddresses,
    List<InetSocketAddress> otherAddresses) {
  public static ServerFile read(Path path) throws IOException {
    var read = org.securekeeper.host.internal.startup.ServerFile.read(path);
    return new ServerFile(path, read.dataFolders(), read.clientAddresses(), read.otherAddresses());
  }

  public static @Nullable Path fromCommandLine() throws IOException {
    return org.securekeeper.host.internal.startup.ServerFile.fromCommandLine();
  }

  public void requireFreePorts() throws IOException {
    target().requireFreePorts();
  }

  public static void requireFree(InetSocketAddress address) throws IOException {
    org.securekeeper.host.internal.startup.ServerFile.requireFree(address);
  }

  org.securekeeper.host.internal.startup.ServerFile target() {
    return new org.securekeeper.host.internal.startup.ServerFile(
        path, dataFolders, clientAddresses, otherAddresses);
  }
}
